// Threads with small stacks prove with two keys through a cache that holds one, and share a prover that is closed under
// them.
#include <pthread.h>
#include <stdint.h>

#include "check.h"

enum { kThreads = 8, kRounds = 4 };

static const char* const paths[] = {"circuit.zkey", "other.zkey"};
static struct file keys[2], vks[2], wtns;
static void* shared;

static void* work(void* argument) {
  intptr_t number = (intptr_t)argument;
  for (int round = 0; round < kRounds; round++) {
    struct answer a;
    int k = (number + round) % 2;
    int code = number < kThreads / 2
                   ? groth16_prover(keys[k].data, keys[k].size, wtns.data, wtns.size, ANSWER(a), ERROR)
                   : groth16_prover_zkey_file(paths[k], wtns.data, wtns.size, ANSWER(a), ERROR);
    CHECK(code == PROVER_OK && groth16_verify(a.proof, a.inputs, vks[k].data, ERROR) == VERIFIER_VALID_PROOF);

    if (groth16_prover_prove(shared, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK) {
      CHECK(groth16_verify(a.proof, a.inputs, vks[0].data, ERROR) == VERIFIER_VALID_PROOF);
    } else {
      CHECK(strstr(error, "closed"));
    }
    if (round == kRounds / 2) groth16_prover_destroy(shared);
  }
  return NULL;
}

int main(void) {
  for (int k = 0; k < 2; k++) keys[k] = read_file(paths[k]);
  vks[0] = read_file("vk.json");
  vks[1] = read_file("other_vk.json");
  wtns = read_file("witness.wtns");
  CHECK(gnitro_set_cache_limit(1, SIZE_MAX, ERROR) == GNITRO_OK);
  CHECK(groth16_prover_create_zkey_file(&shared, paths[0], ERROR) == PROVER_OK);

  pthread_t threads[kThreads];
  pthread_attr_t attributes;
  CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
  for (intptr_t i = 0; i < kThreads; i++) CHECK(pthread_create(&threads[i], &attributes, work, (void*)i) == 0);
  for (int i = 0; i < kThreads; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}
