// Prefix sums within a block, and the maximum within a warp.
#pragma once

#include "platform.cuh"

// Returns the sum of value over the lower threads of the block, and the sum over all in total.
// Every thread must call it, and it is a barrier.
template <int Threads>
DEVICE uint32_t exclusive_sum(uint32_t value, uint32_t& total) {
  __shared__ uint32_t warp_sums[Threads / kWarp];
  const uint32_t lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  uint32_t inclusive = value;
#pragma unroll
  for (uint32_t distance = 1; distance < kWarp; distance *= 2) {
    const uint32_t below = __shfl_up_sync(kAllLanes, inclusive, distance);
    if (lane >= distance) inclusive += below;
  }
  __syncthreads();  // An earlier call may still be reading.
  if (lane == kWarp - 1) warp_sums[warp] = inclusive;
  __syncthreads();
  uint32_t before = inclusive - value;
  total = 0;
#pragma unroll
  for (uint32_t w = 0; w < Threads / kWarp; w++) {
    if (w < warp) before += warp_sums[w];
    total += warp_sums[w];
  }
  return before;
}

// Every thread of the warp must call it.
DEVICE uint32_t warp_max(uint32_t value) {
#pragma unroll
  for (uint32_t distance = 1; distance < kWarp; distance *= 2) {
    value = max(value, __shfl_sync(kAllLanes, value, threadIdx.x % kWarp ^ distance));
  }
  return value;
}
