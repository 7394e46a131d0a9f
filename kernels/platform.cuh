// What differs between nvcc and the emulator's g++.
//
// A kernel is a struct: its members are its arguments, run() is its body, kThreads is its block
// size, and kBlocks is how many blocks should fit a multiprocessor, which caps its registers.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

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

// Loads a value that lies far from other threads'. An ordinary load that misses L2 fetches 128 bytes, and this one 64.
template <class T>
DEVICE T gather(const T& from) {
  T value;
  uint32_t* words = reinterpret_cast<uint32_t*>(&value);
#pragma unroll
  for (size_t i = 0; i < sizeof(T) / 4; i += 4) {
    asm volatile("ld.global.L2::64B.v4.u32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]), "=r"(words[i + 3])
                 : "l"(reinterpret_cast<const uint32_t*>(&from) + i)
                 : "memory");
  }
  return value;
}

// copy_async starts a gather into shared memory. commit_copies makes a group of those that a thread has started since
// its last, and wait_for_copies waits for all its groups but the latest few. Before Ampere, a copy is done at once.
#if __CUDA_ARCH__ >= 800
DEVICE void copy_async(uint4* to, const uint4* from) {
  const uint32_t address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.ca.shared.global.L2::64B [%0], [%1], 16;" : : "r"(address), "l"(from) : "memory");
}

DEVICE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int Latest>
DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(Latest) : "memory");
}
#else
DEVICE void copy_async(uint4* to, const uint4* from) { *to = gather(*from); }
DEVICE void commit_copies() {}

template <int Latest>
DEVICE void wait_for_copies() {}
#endif

// Whether a multiprocessor holds two blocks that each take all 48 KiB of shared memory.
#if __CUDA_ARCH__ >= 800
constexpr bool kAmpleSharedMemory = true;
#else
constexpr bool kAmpleSharedMemory = false;
#endif

// Loads from shared memory, where the compiler would keep an earlier copy in registers.
DEVICE uint4 reload_shared(const uint4* from) {
  const uint32_t address = __cvta_generic_to_shared(from);
  uint4 v;
  asm volatile("ld.shared.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "r"(address)
               : "memory");
  return v;
}

// Adds multiplications that never run, if the address is not null.
template <int Count>
DEVICE void unused_multiplications(const void* address) {
  if (address) return;
  uint64_t x = clock64();
#pragma unroll
  for (int i = 0; i < Count; i++)
    asm volatile("{ .reg .u32 a, b; mov.b64 {a, b}, %0; mul.wide.u32 %0, a, b; }" : "+l"(x));
  asm volatile("st.u64 [%0], %0;" : : "l"(x));
}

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
