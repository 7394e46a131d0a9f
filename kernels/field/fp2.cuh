// The quadratic extension F[u] with u² = NonResidue. Both coordinates are below p.
#pragma once

#include "field/fp.cuh"

template <class F, int NonResidue>
struct Fp2 {
  static constexpr int kDegree = 2;

  F c0, c1;

  static DEVICE Fp2 zero() { return {}; }
  static DEVICE Fp2 one() { return {F::one(), F::zero()}; }

  DEVICE bool is_zero() const { return c0.is_zero() && c1.is_zero(); }

  friend DEVICE Fp2 operator+(const Fp2& a, const Fp2& b) { return {a.c0 + b.c0, a.c1 + b.c1}; }
  friend DEVICE Fp2 operator-(const Fp2& a, const Fp2& b) { return {a.c0 - b.c0, a.c1 - b.c1}; }
  friend DEVICE Fp2 operator-(const Fp2& a) { return {-a.c0, -a.c1}; }

  // Four products and two reductions take fewer multiplications than Karatsuba's three and three.
  friend DEVICE Fp2 operator*(const Fp2& a, const Fp2& b) {
    return {dot(a.c0, b.c0, times<NonResidue>(a.c1), b.c1), dot(a.c0, b.c1, a.c1, b.c0)};
  }

  // 2M: (c0 + c1)(c0 + βc1) = c0² + βc1² + (1 + β)·c0·c1.
  friend DEVICE Fp2 square(const Fp2& a) {
    const F cross = a.c0 * a.c1;
    if constexpr (NonResidue == -1) {
      return {(a.c0 + a.c1) * (a.c0 - a.c1), twice(cross)};
    } else {
      return {(a.c0 + a.c1) * (a.c0 + times<NonResidue>(a.c1)) - times<NonResidue + 1>(cross), twice(cross)};
    }
  }

  friend DEVICE Fp2 dot(const Fp2& a, const Fp2& b, const Fp2& c, const Fp2& d) { return a * b + c * d; }

  // The conjugate over the norm.
  friend DEVICE Fp2 inverse(const Fp2& a) {
    const F scale = inverse(dot(a.c0, a.c0, times<-NonResidue>(a.c1), a.c1));
    return {a.c0 * scale, -(a.c1 * scale)};
  }
};
