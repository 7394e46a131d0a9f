// Gathers elements into shared memory ahead of their use. A thread that adds points shares its scheduler with only two
// or three others, so the multiplier would idle while it waited for memory, and it has no registers to load ahead into.
#pragma once

#include "platform.cuh"

// A thread owns Slots values of type T. It fetches into some, commits its copies, and later waits for those and takes
// them.
template <class T, int Slots, int Threads>
struct Staging {
  static constexpr int kChunks = sizeof(T) / sizeof(uint4);

  // The stride is that of the value's chunks of 16 bytes.
  static DEVICE void fetch(int slot, const void* from, int stride = 1) {
#pragma unroll
    for (int i = 0; i < kChunks; i++) copy_async(chunk(slot, i), static_cast<const uint4*>(from) + i * stride);
  }

  static DEVICE T take(int slot) {
    uint4 chunks[kChunks];
#pragma unroll
    for (int i = 0; i < kChunks; i++) chunks[i] = *chunk(slot, i);
    T value;
    memcpy(&value, chunks, sizeof value);
    return value;
  }

 private:
  static DEVICE uint4* chunk(int slot, int i) {
    __shared__ uint4 chunks[Slots][kChunks][Threads];
    return &chunks[slot][i][threadIdx.x];
  }
};
