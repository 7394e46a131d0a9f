// The return codes and buffer rules of all three headers. Its argument is the back end that must be in use.
#include <limits.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

// other is a key of the same circuit and size from another setup.
static struct file zkey, vk, other, other_vk, wtns, wrong, longer;
static struct answer a;

static void check_answer(struct file key) {
  CHECK(a.proof_size == strlen(a.proof) && a.inputs_size == strlen(a.inputs));
  CHECK(strcmp(a.inputs, "[\"35\"]") == 0);
  CHECK(strstr(a.proof, "{\"pi_a\":[\"") == a.proof && strstr(a.proof, "],\"protocol\":\"groth16\"}"));
  CHECK(groth16_verify(a.proof, a.inputs, key.data, ERROR) == VERIFIER_VALID_PROOF);
  memset(&a, 0, sizeof a);
}

static void sizes(void) {
  unsigned long long size = 0;
  groth16_proof_size(&size);
  CHECK(size == 810);
  CHECK(groth16_public_size_for_zkey_buf(zkey.data, zkey.size, &size, ERROR) == PROVER_OK && size == 86);
  size = 0;
  CHECK(groth16_public_size_for_zkey_file("circuit.zkey", &size, ERROR) == PROVER_OK && size == 86);
  FAILS(groth16_public_size_for_zkey_buf(zkey.data, zkey.size / 2, &size, ERROR), PROVER_ERROR, "cut short");
  FAILS(groth16_public_size_for_zkey_file("missing", &size, ERROR), PROVER_ERROR, "no such file");
}

static void proofs(void) {
  strcpy(error, "untouched");
  CHECK(groth16_prover(zkey.data, zkey.size, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
  check_answer(vk);
  CHECK(groth16_prover_zkey_file("circuit.zkey", wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
  check_answer(vk);
  void* provers[2];
  CHECK(groth16_prover_create(&provers[0], zkey.data, zkey.size, ERROR) == PROVER_OK);
  CHECK(groth16_prover_create_zkey_file(&provers[1], "circuit.zkey", ERROR) == PROVER_OK);
  for (int i = 0; i < 2; i++) {
    CHECK(groth16_prover_prove(provers[i], wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
    check_answer(vk);
    groth16_prover_destroy(provers[i]);
  }
  CHECK(strcmp(error, "untouched") == 0);

  FAILS(groth16_prover(zkey.data, zkey.size, wrong.data, wrong.size, ANSWER(a), ERROR), PROVER_ERROR, "not satisfy");
  FAILS(groth16_prover(zkey.data, zkey.size, longer.data, longer.size, ANSWER(a), ERROR), PROVER_INVALID_WITNESS_LENGTH,
        "wires");
  FAILS(groth16_prover(zkey.data, zkey.size, wtns.data, wtns.size - 1, ANSWER(a), ERROR), PROVER_ERROR, "cut short");
  FAILS(groth16_prover(wtns.data, wtns.size, wtns.data, wtns.size, ANSWER(a), ERROR), PROVER_ERROR, ".wtns");
}

static int prove_with_capacities(unsigned long long proof, unsigned long long inputs) {
  memset(&a, '#', sizeof a);
  a.proof_size = proof;
  a.inputs_size = inputs;
  return groth16_prover(zkey.data, zkey.size, wtns.data, wtns.size, a.proof, &a.proof_size, a.inputs, &a.inputs_size,
                        ERROR);
}

static void buffers(void) {
  const unsigned long long too_short[][2] = {{0, 0}, {100, 86}, {810, 6}};
  for (int i = 0; i < 3; i++) {
    FAILS(prove_with_capacities(too_short[i][0], too_short[i][1]), PROVER_ERROR_SHORT_BUFFER, "too short");
    CHECK(a.proof[0] == '#' && a.inputs[0] == '#');
    CHECK(a.proof_size > 600 && a.proof_size <= 810 && a.inputs_size == 7);
  }
  CHECK(prove_with_capacities(ULLONG_MAX, 7) == PROVER_OK && a.inputs[7] == '#');
  check_answer(vk);

  char small[] = "########";
  CHECK(groth16_prover_zkey_file("missing", wtns.data, wtns.size, ANSWER(a), small, 0) == PROVER_ERROR &&
        small[0] == '#');
  CHECK(groth16_prover_zkey_file("missing", wtns.data, wtns.size, ANSWER(a), small, 5) == PROVER_ERROR);
  CHECK(strlen(small) == 4 && small[5] == '#');
  CHECK(groth16_prover_zkey_file("missing", wtns.data, wtns.size, ANSWER(a), NULL, 100) == PROVER_ERROR);
}

static void verdicts(void) {
  CHECK(groth16_prover(zkey.data, zkey.size, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
  FAILS(groth16_verify(a.proof, "[\"36\"]", vk.data, ERROR), VERIFIER_INVALID_PROOF, "invalid");
  FAILS(groth16_verify(a.proof, a.inputs, other_vk.data, ERROR), VERIFIER_INVALID_PROOF, "invalid");
  FAILS(groth16_verify(a.proof, "[]", vk.data, ERROR), VERIFIER_ERROR, "0 public inputs");
  FAILS(groth16_verify(a.proof, "[\"35\",\"1\"]", vk.data, ERROR), VERIFIER_ERROR, "2 public inputs");
  FAILS(groth16_verify("{", a.inputs, vk.data, ERROR), VERIFIER_ERROR, "proof");
  FAILS(groth16_verify(a.proof, a.inputs, "", ERROR), VERIFIER_ERROR, "verifying key");
  FAILS(groth16_verify(NULL, a.inputs, vk.data, ERROR), VERIFIER_ERROR, "NULL");
  a.proof[20] ^= 1;  // Another digit, which takes A off the curve.
  FAILS(groth16_verify(a.proof, a.inputs, vk.data, ERROR), VERIFIER_INVALID_PROOF, "invalid");
}

static void changed_keys(void) {
  // One address holds one key and then the other, and is unreadable in between.
  char* buffer = mmap(NULL, zkey.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(buffer != MAP_FAILED && zkey.size == other.size);
  CHECK(gnitro_set_cache_limit(0, 0, ERROR) == GNITRO_OK && gnitro_set_cache_limit(4, SIZE_MAX, ERROR) == GNITRO_OK);
  for (int i = 0; i < 4; i++) {
    struct file key = i % 2 ? other : zkey, key_vk = i % 2 ? other_vk : vk;
    CHECK(mprotect(buffer, key.size, PROT_READ | PROT_WRITE) == 0);
    memcpy(buffer, key.data, key.size);
    CHECK(mprotect(buffer, key.size, PROT_READ) == 0);
    CHECK(groth16_prover(buffer, key.size, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
    check_answer(key_vk);
    CHECK(mprotect(buffer, key.size, PROT_NONE) == 0);

    write_file("changing.zkey", key);
    CHECK(groth16_prover_zkey_file("changing.zkey", wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
    check_answer(key_vk);
  }
  FAILS(groth16_prover(buffer, zkey.size, wtns.data, wtns.size, ANSWER(a), ERROR), PROVER_ERROR, "address");

  void* prover;
  CHECK(groth16_prover_create_zkey_file(&prover, "changing.zkey", ERROR) == PROVER_OK);
  CHECK(truncate("changing.zkey", 0) == 0);
  CHECK(groth16_prover_prove(prover, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
  check_answer(other_vk);
  groth16_prover_destroy(prover);
  FAILS(groth16_prover_zkey_file("changing.zkey", wtns.data, wtns.size, ANSWER(a), ERROR), PROVER_ERROR, "empty");
}

static void bad_arguments(void) {
  void* prover;
  unsigned long long size = 810;
  groth16_proof_size(NULL);
  FAILS(groth16_public_size_for_zkey_buf(zkey.data, zkey.size, NULL, ERROR), PROVER_ERROR, "NULL");
  FAILS(groth16_public_size_for_zkey_file(NULL, &size, ERROR), PROVER_ERROR, "NULL");
  FAILS(groth16_prover_create(NULL, zkey.data, zkey.size, ERROR), PROVER_ERROR, "NULL");
  FAILS(groth16_prover_create(&prover, NULL, 10, ERROR), PROVER_ERROR, "NULL");
  FAILS(groth16_prover_create(&prover, zkey.data, 0, ERROR), PROVER_ERROR, "empty");
  FAILS(groth16_prover_create(&prover, zkey.data, -1, ERROR), PROVER_ERROR, "size");
  FAILS(groth16_prover_create_zkey_file(&prover, ".", ERROR), PROVER_ERROR, "regular file");
  FAILS(groth16_prover_create_zkey_file(&prover, "", ERROR), PROVER_ERROR, "no such file");
  CHECK(prover == NULL);

  CHECK(groth16_prover_create(&prover, zkey.data, zkey.size, ERROR) == PROVER_OK);
  FAILS(groth16_prover_prove(prover, NULL, wtns.size, ANSWER(a), ERROR), PROVER_ERROR, "NULL");
  FAILS(groth16_prover_prove(prover, wtns.data, 0, ANSWER(a), ERROR), PROVER_ERROR, "witness");
  FAILS(groth16_prover_prove(prover, wtns.data, wtns.size, NULL, &size, a.inputs, &size, ERROR), PROVER_ERROR, "NULL");
  FAILS(groth16_prover_prove(prover, wtns.data, wtns.size, a.proof, &size, a.inputs, NULL, ERROR), PROVER_ERROR,
        "NULL");
  groth16_prover_destroy(prover);
  void* unknown[] = {prover, NULL, (void*)1, &size};
  for (int i = 0; i < 4; i++) {
    FAILS(groth16_prover_prove(unknown[i], wtns.data, wtns.size, ANSWER(a), ERROR), PROVER_ERROR, "closed");
    groth16_prover_destroy(unknown[i]);
  }
}

static void own_interface(const char* backend) {
  gnitro_prover* prover;
  gnitro_result result;
  FAILS(gnitro_open(NULL, "circuit.zkey", NULL, ERROR), GNITRO_ERROR, "NULL");
  FAILS(gnitro_open(&prover, NULL, NULL, ERROR), GNITRO_ERROR, "NULL");
  FAILS(gnitro_open(&prover, "circuit.zkey", ((const char*[]){"gpu=1", NULL}), ERROR), GNITRO_ERROR, "choose from");
  CHECK(prover == NULL && gnitro_close(prover, ERROR) == GNITRO_OK);
  CHECK(gnitro_open(&prover, "circuit.zkey", NULL, ERROR) == GNITRO_OK);

  char json[300], expected[30];
  size_t size = 0;
  FAILS(gnitro_describe(prover, json, &size, ERROR), GNITRO_SHORT_BUFFER, "too short");
  CHECK(size <= sizeof json && gnitro_describe(prover, json, &size, ERROR) == GNITRO_OK && size == strlen(json));
  snprintf(expected, sizeof expected, "\"backend\":\"%s\"", backend);
  CHECK(strstr(json, expected));

  CHECK(gnitro_prove(prover, wtns.data, wtns.size, NULL, &result, ERROR) == GNITRO_OK);
  CHECK(result.proof_size == strlen(result.proof) && result.public_inputs_size == strlen(result.public_inputs));
  CHECK(groth16_verify(result.proof, result.public_inputs, vk.data, ERROR) == VERIFIER_VALID_PROOF);
  gnitro_free_result(&result);
  gnitro_free_result(&result);
  gnitro_free_result(NULL);
  CHECK(gnitro_prove(prover, wtns.data, wtns.size, (const char*[]){"format=raw", NULL}, &result, ERROR) == GNITRO_OK);
  CHECK(result.proof_size == 324 && result.public_inputs_size == 44 && result.public_inputs[43] == 35);
  gnitro_free_result(&result);

  FAILS(gnitro_prove(prover, wrong.data, wrong.size, NULL, &result, ERROR), GNITRO_INVALID_WITNESS, "not satisfy");
  FAILS(gnitro_prove(prover, wtns.data, wtns.size, NULL, NULL, ERROR), GNITRO_ERROR, "NULL");
  CHECK(gnitro_close(prover, ERROR) == GNITRO_OK);
  FAILS(gnitro_close(prover, ERROR), GNITRO_ERROR, "closed");
  FAILS(gnitro_prove(prover, wtns.data, wtns.size, NULL, &result, ERROR), GNITRO_ERROR, "closed");
  CHECK(result.proof == NULL);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  zkey = read_file("circuit.zkey");
  vk = read_file("vk.json");
  other = read_file("other.zkey");
  other_vk = read_file("other_vk.json");
  wtns = read_file("witness.wtns");
  wrong = read_file("wrong.wtns");
  longer = read_file("longer.wtns");
  sizes();
  proofs();
  buffers();
  verdicts();
  changed_keys();
  bad_arguments();
  own_interface(argv[1]);
}
