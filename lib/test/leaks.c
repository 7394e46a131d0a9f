// Makes as many calls as its argument says, and requires that the process holds no more afterwards. Go's heap and
// goroutines cannot be seen from here, so internal/clib's tests watch those.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdint.h>

#include "check.h"

static struct file zkey, vk, wtns, wrong;

// A round has 14 calls of which most load or prove, and then quick ones.
enum { kQuickCalls = 36, kCallsPerRound = 14 + kQuickCalls };

static void one_round(void) {
  struct answer a;
  CHECK(groth16_public_size_for_zkey_file("circuit.zkey", &a.inputs_size, ERROR) == PROVER_OK);
  CHECK(groth16_prover(zkey.data, zkey.size, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);
  CHECK(groth16_verify(a.proof, a.inputs, vk.data, ERROR) == VERIFIER_VALID_PROOF);
  CHECK(groth16_prover_zkey_file("other.zkey", wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_OK);  // It evicts.
  CHECK(groth16_prover_zkey_file("other.zkey", wrong.data, wrong.size, ANSWER(a), ERROR) == PROVER_ERROR);
  CHECK(groth16_prover_zkey_file("vk.json", wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_ERROR);
  CHECK(groth16_prover(zkey.data, zkey.size - 1, wtns.data, wtns.size, ANSWER(a), ERROR) == PROVER_ERROR);

  void* created;
  CHECK(groth16_prover_create(&created, zkey.data, zkey.size, ERROR) == PROVER_OK);
  groth16_prover_destroy(created);
  gnitro_prover* prover;
  gnitro_result result;
  CHECK(gnitro_open(&prover, "circuit.zkey", (const char*[]){"vk=other_vk.json", NULL}, ERROR) == GNITRO_ERROR);
  CHECK(gnitro_open(&prover, "circuit.zkey", (const char*[]){"skip-key-check=true", NULL}, ERROR) == GNITRO_OK);
  CHECK(gnitro_prove(prover, wtns.data, wtns.size, NULL, &result, ERROR) == GNITRO_OK);
  gnitro_free_result(&result);
  for (int i = 0; i < kQuickCalls; i += 3) {
    size_t size = sizeof a.proof;
    CHECK(gnitro_describe(prover, a.proof, &size, ERROR) == GNITRO_OK);
    CHECK(gnitro_prove(prover, wtns.data, 100, NULL, &result, ERROR) == GNITRO_INVALID_WITNESS);
    CHECK(groth16_prover_zkey_file("other.zkey", wtns.data, 100, ANSWER(a), ERROR) == PROVER_ERROR);
  }
  CHECK(gnitro_close(prover, ERROR) == GNITRO_OK);
}

struct usage {
  long heap, descriptors, device_objects;
};

// Runs some rounds, unloads every key, and counts what is left.
static struct usage after_rounds(int rounds) {
  CHECK(gnitro_set_cache_limit(1, SIZE_MAX, ERROR) == GNITRO_OK);
  for (int i = 0; i < rounds; i++) one_round();
  CHECK(gnitro_set_cache_limit(0, 0, ERROR) == GNITRO_OK);

  struct mallinfo2 heap = mallinfo2();
  struct usage u = {.heap = heap.uordblks + heap.hblkhd};
  DIR* descriptors = opendir("/proc/self/fd");
  CHECK(descriptors);
  while (readdir(descriptors)) u.descriptors++;
  closedir(descriptors);
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  long (*live_objects)(void) = driver ? dlsym(driver, "emulator_live_objects") : NULL;
  if (live_objects) u.device_objects = live_objects();
  return u;
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  zkey = read_file("circuit.zkey");
  vk = read_file("vk.json");
  wtns = read_file("witness.wtns");
  wrong = read_file("wrong.wtns");
  struct usage before = after_rounds(2), after = after_rounds(atoi(argv[1]) / kCallsPerRound + 1);
  printf("C heap %ld to %ld bytes, descriptors %ld to %ld, emulated device's objects %ld to %ld\n", before.heap,
         after.heap, before.descriptors, after.descriptors, before.device_objects, after.device_objects);
  CHECK(after.descriptors == before.descriptors && after.device_objects == before.device_objects);
  // A result that leaked in each of 200 rounds would take twice this. A card's driver keeps memory of its own.
  CHECK(after.heap - before.heap < (getenv("GNITRO_TEST_GPU") ? 16 << 20 : 80 << 10));
}
