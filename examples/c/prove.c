// Proves a circom circuit from its inputs, and prints the call of snarkjs's contract and the public inputs.
//   cc examples/c/prove.c -I build/lib -L build/lib -lgnitro -Wl,-rpath,$PWD/build/lib -o build/prove-c
//   cd examples/circom && ../../build/prove-c
#include <gnitro.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  const char* input = "{\"x\": 3}";
  const char* files[] = {"generator=circuit.wasm", NULL};
  const char* form[] = {"format=snarkjs-calldata", NULL};
  char error[512];
  gnitro_prover* prover;
  gnitro_result result;

  int code = gnitro_open(&prover, "circuit.zkey", files, error, sizeof error);
  if (code == GNITRO_OK) code = gnitro_prove(prover, input, strlen(input), form, &result, error, sizeof error);
  if (code == GNITRO_OK) {
    printf("%s%s\n", result.proof, result.public_inputs);
    gnitro_free_result(&result);
  } else {
    fprintf(stderr, "%s\n", error);
  }
  gnitro_close(prover, NULL, 0);
  return code;
}
