// What differs between nvcc and the emulator's g++.
//
// A kernel is a struct: its members are its arguments, run() is its body, kThreads is its block
// size, and kBlocks is how many blocks should fit a multiprocessor, which caps its registers.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#ifdef __CUDACC__

#define DEVICE __device__ __forceinline__
// For code that is large and seldom run. Arguments go by value, so that they stay in registers.
#define OUT_OF_LINE __device__ __noinline__
#define KERNEL(name, ...)                                                                   \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__::kThreads, __VA_ARGS__::kBlocks) \
      name(const __VA_ARGS__ kernel) {                                                      \
    kernel.run();                                                                           \
  }

// The value that the other thread of an even and odd pair passes. Naming just the pair is safe
// in divergent code, and made a G2 MSM 12% faster than __activemask() did.
template <class T>
DEVICE T from_partner(T value) {
  uint32_t* words = reinterpret_cast<uint32_t*>(&value);
#pragma unroll
  for (size_t i = 0; i < sizeof(T) / 4; i++) words[i] = __shfl_xor_sync(3u << (threadIdx.x & 30), words[i], 1);
  return value;
}

// a - b, with borrow all ones where that wraps around, and zero otherwise.
DEVICE uint64_t wrapping_sub(uint64_t a, uint64_t b, uint32_t& borrow) {
  asm("sub.cc.u64 %0, %0, %2; subc.u32 %1, 0, 0;" : "+l"(a), "=r"(borrow) : "l"(b));
  return a;
}

DEVICE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

// The generator specialises this for each field.
template <class Parameters>
struct Chains;

#else
#include "emulator/chains.hpp"
#include "emulator/device.hpp"
#endif

#include "generated/tiles.cuh"

constexpr unsigned kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;

DEVICE uint32_t thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
