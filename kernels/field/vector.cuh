// Pointwise arithmetic on vectors. A thread owns one index. Constants arrive in device memory and
// not as arguments, because they may be secret and the driver's copies of arguments cannot be wiped.
#pragma once

#include "field/fp.cuh"

struct Pointwise {
  static constexpr int kThreads = 256, kBlocks = 2;
};

template <class F>
struct MulVectors : Pointwise {
  F* z;
  const F *a, *b;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i < count) z[i] = F(a[i]) * F(b[i]);
  }
};

template <class F>
struct CombineVectors : Pointwise {
  F* z;
  const F *a, *b, *weights;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i < count) z[i] = dot(F(weights[0]), F(a[i]), F(weights[1]), F(b[i]));
  }
};

// Lowers *first to the least i where a[i]·b[i] differs from c[i].
template <class F>
struct CheckProduct : Pointwise {
  uint32_t* first;
  const F *a, *b, *c;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i < count && !(F(a[i]) * F(b[i]) - F(c[i])).is_zero()) atomicMin(first, i);
  }
};

// Lowers *least to the number of zeros at the end of a, unless all of it is zero.
template <class F>
struct TrailingZeros : Pointwise {
  uint32_t* least;
  const F* a;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i >= count || F(a[i]).is_zero()) return;
    if (i + 1 == count || F(a[i + 1]).is_zero()) atomicMin(least, count - 1 - i);
  }
};

// z[i] = factors[0] times factors[1 + k] for each bit k set in i.
template <class F>
struct BitProducts : Pointwise {
  F* z;
  const F* factors;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i >= count) return;
    F product = factors[0];
#pragma unroll 1
    for (uint32_t bits = i; bits != 0; bits &= bits - 1) product = product * F(factors[__ffs(bits)]);
    z[i] = product;
  }
};
