// Unsigned integers of a fixed number of 32-bit limbs, least significant first.
#pragma once

#include "platform.cuh"

template <int N>
struct alignas(N < 4 ? 4 * N : 16) Integer {
  uint32_t limb[N];

  DEVICE bool is_zero() const {
    uint32_t bits = 0;
#pragma unroll
    for (int i = 0; i < N; i++) bits |= limb[i];
    return bits == 0;
  }

  DEVICE bool is_odd() const { return limb[0] & 1; }

  DEVICE bool operator>(const Integer& other) const {
    bool greater = false;
#pragma unroll
    for (int i = 0; i < N; i++) greater = limb[i] == other.limb[i] ? greater : limb[i] > other.limb[i];
    return greater;
  }

  // Removes and returns the lowest 1 to 31 bits. Shifting avoids indexing registers at run time.
  DEVICE uint32_t take(uint32_t bits) {
    const uint32_t low = limb[0] & ((1u << bits) - 1);
#pragma unroll
    for (int i = 0; i < N - 1; i++) limb[i] = __funnelshift_r(limb[i], limb[i + 1], bits);
    limb[N - 1] >>= bits;
    return low;
  }

  friend DEVICE Integer operator>>(Integer a, uint32_t bits) {
    for (; bits > 0; bits -= min(bits, 31u)) a.take(min(bits, 31u));
    return a;
  }
};
