// Loads, uses and unloads the library twice, with the sizes of rapidsnark's older header. Its argument is the library.
#define RAPIDSNARK_SIZE_TYPE unsigned long
#include <dlfcn.h>

#include "check.h"

int main(int argc, char** argv) {
  CHECK(argc == 2);
  struct file wtns = read_file("witness.wtns");
  for (int i = 0; i < 2; i++) {
    void* library = dlopen(argv[1], RTLD_NOW);
    CHECK(library);
    __typeof__(groth16_prover_zkey_file)* prove = dlsym(library, "groth16_prover_zkey_file");
    char proof[810], inputs[86];
    unsigned long proof_size = sizeof proof, inputs_size = sizeof inputs;
    CHECK(prove &&
          prove("circuit.zkey", wtns.data, wtns.size, proof, &proof_size, inputs, &inputs_size, ERROR) == PROVER_OK);
    CHECK(strcmp(inputs, "[\"35\"]") == 0 && inputs_size == 6);
    CHECK(dlclose(library) == 0);
  }
}
