// The part of CUDA C++ that the kernels use, for g++. One block runs at a time and its threads are
// fibers, so shared memory is static memory and atomics are plain arithmetic.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "emulator/grid.hpp"

#define DEVICE inline
#define OUT_OF_LINE __attribute__((noinline))
#define __shared__ static
#define KERNEL(name, ...) static const bool name##_registered = emulator::add_kernel<__VA_ARGS__>(#name);

using emulator::blockDim;
using emulator::blockIdx;
using emulator::threadIdx;

struct alignas(16) uint4 {
  uint32_t x, y, z, w;
};

inline uint32_t min(uint32_t a, uint32_t b) { return a < b ? a : b; }
inline uint32_t max(uint32_t a, uint32_t b) { return a > b ? a : b; }
inline int __popc(uint32_t x) { return __builtin_popcount(x); }
inline int __ffs(uint32_t x) { return __builtin_ffs(x); }

inline uint32_t __brev(uint32_t x) {
  uint32_t reversed = 0;
  for (int bit = 0; bit < 32; bit++) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}

inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selector) {
  uint32_t bytes = 0;
  for (int i = 0; i < 4; i++) bytes |= ((uint64_t{high} << 32 | low) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return bytes;
}

inline uint32_t __funnelshift_r(uint32_t low, uint32_t high, uint32_t shift) {
  return (uint64_t{high} << 32 | low) >> shift % 32;
}

inline uint32_t atomicAdd(uint32_t* target, uint32_t value) { return (*target += value) - value; }

inline uint32_t atomicMin(uint32_t* target, uint32_t value) {
  const uint32_t old = *target;
  *target = min(old, value);
  return old;
}

inline uint32_t atomicCAS(uint32_t* target, uint32_t expected, uint32_t value) {
  const uint32_t old = *target;
  if (old == expected) *target = value;
  return old;
}

inline void __syncthreads() { emulator::wait_for_block(); }

// Warp operations take all 32 lanes: with any missing, the launch fails as a deadlock.
inline uint32_t __shfl_sync(uint32_t, uint32_t value, uint32_t lane) { return emulator::exchange(value)[lane]; }

inline void __syncwarp() { emulator::exchange(0); }

inline uint32_t __shfl_up_sync(uint32_t mask, uint32_t value, uint32_t distance) {
  const uint32_t lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, lane < distance ? lane : lane - distance);
}

inline uint32_t __ballot_sync(uint32_t, bool vote) {
  const uint32_t* votes = emulator::exchange(vote);
  uint32_t ballot = 0;
  for (int lane = 0; lane < 32; lane++) ballot |= votes[lane] << lane;
  return ballot;
}

inline uint64_t wrapping_sub(uint64_t a, uint64_t b, uint32_t& borrow) { return borrow = -(a < b), a - b; }

inline uint4 __ldg(const uint4* from) { return *from; }
template <class T>
T gather(const T& from) {
  return from;
}

constexpr bool kAmpleSharedMemory = true;
inline uint4 reload_shared(const uint4* from) { return *from; }

template <int Count>
void unused_multiplications(const void*) {}

inline void copy_async(uint4* to, const uint4* from) { *to = *from; }
inline void commit_copies() {}

template <int Latest>
void wait_for_copies() {}

template <class T>
T from_partner(T value) {
  emulator::swap_in_pair(&value, sizeof value);
  return value;
}
