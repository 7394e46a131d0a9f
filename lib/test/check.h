// What the C tests share. lib/lib_test.go builds them, and runs them in a folder with their files.
#ifndef GNITRO_CHECK_H
#define GNITRO_CHECK_H

#include <gnitro.h>
#include <prover.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <verifier.h>

static _Thread_local char error[512];

// The last two arguments of most functions.
#define ERROR error, sizeof error

#define CHECK(condition)                                                                         \
  do {                                                                                           \
    if (!(condition)) {                                                                          \
      fprintf(stderr, "%s:%d: %s\nthe last error: %s\n", __FILE__, __LINE__, #condition, error); \
      exit(1);                                                                                   \
    }                                                                                            \
  } while (0)

// Checks a call's code, and a part of its message.
#define FAILS(call, code, part) CHECK((error[0] = 0, (call) == (code)) && strstr(error, part))

struct file {
  char* data;  // A zero follows the content.
  size_t size;
};

static inline struct file read_file(const char* path) {
  FILE* stream = fopen(path, "rb");
  CHECK(stream && fseek(stream, 0, SEEK_END) == 0);
  struct file f = {.size = ftell(stream)};
  rewind(stream);
  CHECK((f.data = calloc(f.size + 1, 1)) && fread(f.data, 1, f.size, stream) == f.size && fclose(stream) == 0);
  return f;
}

// Keeps the file's inode.
static inline void write_file(const char* path, struct file f) {
  FILE* stream = fopen(path, "wb");
  CHECK(stream && fwrite(f.data, 1, f.size, stream) == f.size && fclose(stream) == 0);
}

// The two outputs of rapidsnark's functions.
struct answer {
  char proof[810], inputs[86];
  rapidsnark_size proof_size, inputs_size;
};

// The arguments for an answer, at its full capacities.
#define ANSWER(a)                                                             \
  (a).proof, ((a).proof_size = sizeof(a).proof, &(a).proof_size), (a).inputs, \
      ((a).inputs_size = sizeof(a).inputs, &(a).inputs_size)

// Proves with circuit.zkey by its path, and verifies.
static inline void prove_and_verify(void) {
  struct file wtns = read_file("witness.wtns"), vk = read_file("vk.json");
  struct answer a;
  CHECK(groth16_prover_zkey_file("circuit.zkey", wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
  CHECK(groth16_verify(a.proof, a.inputs, vk.data, ERROR) == VERIFIER_VALID_PROOF);
  free(wtns.data);
  free(vk.data);
}

#endif
