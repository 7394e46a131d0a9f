// A running sum whose coordinates lie in shared memory. With BW6-761's, an addition on them in registers would spill.
#pragma once

#include "curve/xyzz.cuh"

// A thread owns one, over a prime field. It starts as infinity.
template <class F, int Threads>
class SharedXyzz {
  enum Coordinate { kX, kY, kZz, kZzz };
  static constexpr int kChunks = sizeof(F) / sizeof(uint4);

  bool is_infinity = true;

  static DEVICE uint4* chunk(Coordinate c, int i) {
    __shared__ uint4 chunks[4][kChunks][Threads];
    return &chunks[c][i][threadIdx.x];
  }

  static DEVICE F get(Coordinate c) {
    uint4 chunks[kChunks];
#pragma unroll
    for (int i = 0; i < kChunks; i++) chunks[i] = reload_shared(chunk(c, i));
    F value;
    memcpy(&value, chunks, sizeof value);
    return value;
  }

  static DEVICE void set(Coordinate c, const F& value) {
    uint4 chunks[kChunks];
    memcpy(chunks, &value, sizeof value);
#pragma unroll
    for (int i = 0; i < kChunks; i++) *chunk(c, i) = chunks[i];
  }

  // dbl-2008-s-1, as Xyzz has it. It reports whether the result is infinity.
  static OUT_OF_LINE bool double_in_place() {
    const F u = twice(get(kY)), v = square(u), w = u * v;
    set(kZz, get(kZz) * v), set(kZzz, get(kZzz) * w), set(kY, get(kY) * w);
    const F s = get(kX) * v, m = times<3>(square(get(kX))), x = square(m) - twice(s);
    set(kX, x);
    const F above = m * (s - x);
    set(kY, above - get(kY));
    return get(kZz).is_zero();
  }

 public:
  static DEVICE SharedXyzz infinity() { return {}; }

  DEVICE void store(typename Xyzz<F>::Stored& to) const {
    if (is_infinity) return Xyzz<F>::infinity().store(to);
    to.x = get(kX), to.y = get(kY), to.zz = get(kZz), to.zzz = get(kZzz);
  }

  // madd-2008-s, as Xyzz has it.
  DEVICE void operator+=(const Affine<F>& b) {
    if (b.is_infinity()) return;
    if (is_infinity) {
      set(kX, b.x), set(kY, b.y), set(kZz, F::one()), set(kZzz, F::one());
      is_infinity = false;
      return;
    }
    F p = b.x * get(kZz);
    p = p - get(kX);
    F r = b.y * get(kZzz);
    r = r - get(kY);
    if (p.is_zero()) {
      is_infinity = !r.is_zero() || double_in_place();
      return;
    }
    const F pp = square(p), ppp = p * pp;
    set(kZz, get(kZz) * pp);
    const F q = get(kX) * pp;
    set(kZzz, get(kZzz) * ppp);
    const F x = square(r) - ppp - twice(q);
    set(kX, x);
    set(kY, dot(r, q - x, -get(kY), ppp));
  }
};
