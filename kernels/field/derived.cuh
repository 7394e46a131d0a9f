// Operations that Fp and Fp2 both get from their sums, products and select.
#pragma once

#include "platform.cuh"

template <class F>
DEVICE void set_zero(F& a) {
  a = F::zero();
}

template <class F>
DEVICE F twice(const F& a) {
  return a + a;
}

// a·K for a small constant, by additions.
template <int K, class F>
DEVICE F times(const F& a) {
  if constexpr (K < 0) {
    return -times<-K>(a);
  } else if constexpr (K == 0) {
    return F::zero();
  } else if constexpr (K == 1) {
    return a;
  } else if constexpr (K % 2 == 0) {
    return twice(times<K / 2>(a));
  } else {
    return times<K - 1>(a) + a;
  }
}

// a^(2^n).
template <class F>
DEVICE F square(F a, uint32_t n) {
#pragma unroll 1
  for (; n > 0; n--) a = square(a);
  return a;
}

// These change a where the condition holds, with no branch.

template <class F>
DEVICE void copy_if(bool condition, F& a, const F& b) {
  a = select(condition, b, a);
}

template <class F>
DEVICE void add_if(bool condition, F& a, const F& b) {
  a = a + select(condition, b, F::zero());
}

template <class F>
DEVICE void sub_if(bool condition, F& a, const F& b) {
  a = a - select(condition, b, F::zero());
}

template <class F>
DEVICE void negate_if(bool condition, F& a) {
  copy_if(condition, a, -a);
}
