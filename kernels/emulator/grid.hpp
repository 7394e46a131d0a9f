// Runs a kernel's grid on the calling thread. Callers hold the driver's lock.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace emulator {

struct Kernel {
  void (*run)(const void* arguments);
  size_t argument_bytes;
  int threads, blocks;
};

void register_kernel(const char* name, const Kernel& kernel);
const Kernel* find_kernel(const char* name);

template <class K>
bool add_kernel(const char* name) {
  register_kernel(name, {[](const void* k) { static_cast<const K*>(k)->run(); }, sizeof(K), K::kThreads, K::kBlocks});
  return true;
}

enum Outcome { kDone, kDeadlock, kFault };

Outcome run_grid(const Kernel& kernel, const void* arguments, uint32_t blocks, uint32_t threads);

struct Index {
  uint32_t x;
};

extern Index threadIdx, blockIdx, blockDim;

void wait_for_block();

// Waits for the warp, and returns each lane's value. They stay valid until the warp's next exchange.
const uint32_t* exchange(uint32_t value);

// Waits for the other thread of an even and odd pair, and trades values with it.
void swap_in_pair(void* value, size_t bytes);

}  // namespace emulator
