// Times rapidsnark's proving functions, and verifies every proof. It links against rapidsnark too.
//   bench circuit.zkey witness.wtns verification_key.json [CALLS]
#include <prover.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <verifier.h>

struct file {
  char* data;  // A zero follows the content.
  size_t size;
};

static const char* zkey_path;
static struct file zkey, wtns, vk;
static void* prover;
static char error[1024];

static void fail(const char* what) {
  fprintf(stderr, "%s: %s\n", what, error);
  exit(1);
}

static struct file load(const char* path) {
  struct file f = {0};
  FILE* stream = fopen(path, "rb");
  if (stream && fseek(stream, 0, SEEK_END) == 0) {
    f.size = ftell(stream);
    rewind(stream);
    f.data = calloc(f.size + 1, 1);
  }
  if (!f.data || fread(f.data, 1, f.size, stream) != f.size) {
    perror(path);
    exit(1);
  }
  fclose(stream);
  return f;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

enum function { kByPath, kByBuffer, kWithProver };
static const char* const names[] = {"groth16_prover_zkey_file", "groth16_prover", "groth16_prover_prove"};

// Returns the time of the proof alone.
static double prove_and_verify(enum function f) {
  static char proof[4096], inputs[4 << 20];
  unsigned long long proof_size = sizeof proof, inputs_size = sizeof inputs;
#define REQUEST wtns.data, wtns.size, proof, &proof_size, inputs, &inputs_size, error, sizeof error
  double start = milliseconds();
  int code = f == kByPath     ? groth16_prover_zkey_file(zkey_path, REQUEST)
             : f == kByBuffer ? groth16_prover(zkey.data, zkey.size, REQUEST)
                              : groth16_prover_prove(prover, REQUEST);
  double took = milliseconds() - start;
  if (code != PROVER_OK) fail(names[f]);
  if (groth16_verify(proof, inputs, vk.data, error, sizeof error) != VERIFIER_VALID_PROOF) fail("groth16_verify");
  return took;
}

static int compare(const void* a, const void* b) {
  double x = *(const double*)a, y = *(const double*)b;
  return (x > y) - (x < y);
}

// Tables are built in the background after a key's second proof, so the median is of the later half of the calls.
static void measure(enum function f, int calls) {
  double first = prove_and_verify(f), second = prove_and_verify(f), times[calls];
  for (int i = 0; i < calls; i++) times[i] = prove_and_verify(f);
  double* later = times + calls / 2;
  int count = calls - calls / 2;
  qsort(later, count, sizeof *later, compare);
  printf("%-25s first %8.1f ms, second %7.1f ms, last %d: median %7.1f ms, from %.1f to %.1f\n", names[f], first,
         second, count, later[count / 2], later[0], later[count - 1]);
}

int main(int argc, char** argv) {
  int calls = argc == 5 ? atoi(argv[4]) : 100;
  if (argc < 4 || argc > 5 || calls < 1 || calls > 100000) {
    fprintf(stderr, "usage: %s circuit.zkey witness.wtns verification_key.json [CALLS]\n", argv[0]);
    return 2;
  }
  zkey_path = argv[1];
  zkey = load(argv[1]);
  wtns = load(argv[2]);
  vk = load(argv[3]);
  measure(kByPath, calls);
  measure(kByBuffer, calls);
  if (groth16_prover_create_zkey_file(&prover, zkey_path, error, sizeof error) != PROVER_OK) fail(zkey_path);
  measure(kWithProver, calls);
  groth16_prover_destroy(prover);
}
