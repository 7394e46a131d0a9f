// XYZZ coordinates, in which MSMs add. The formulas are the Explicit-Formulas Database's, completed
// with the cases that they leave out: infinity, P + P and P - P.
#pragma once

#include "curve/jacobian.cuh"

// (x/zz, y/zzz) with zz³ = zzz², or infinity where zz = 0. Zeroed memory is infinity.
template <class F>
struct Xyzz {
  using Field = F;
  using Addend = Affine<F>;  // What a table holds.

  struct Stored {
    typename F::Stored x, y, zz, zzz;
  };

  F x, y, zz, zzz;

  // The number of the point that this thread, or this pair of threads, works on.
  static DEVICE uint32_t owner() { return thread_index() / F::kLanes; }

  static DEVICE Xyzz load(const Stored& from) {
    return {F::load(from.x), F::load(from.y), F::load(from.zz), F::load(from.zzz)};
  }

  DEVICE void store(Stored& to) const { x.store(to.x), y.store(to.y), zz.store(to.zz), zzz.store(to.zzz); }

  static DEVICE Xyzz from(const Jacobian<F>& a) {
    const F zz = square(a.z);
    return {a.x, a.y, zz, zz * a.z};
  }

  static DEVICE Xyzz from(const Affine<F>& a) {
    const F z = Jacobian<F>::from(a).z;
    return {a.x, a.y, z, z};
  }

  static DEVICE Xyzz infinity() { return {}; }

  DEVICE bool is_infinity() const { return zz.is_zero(); }

  DEVICE Xyzz operator-() const { return {x, -y, zz, zzz}; }

  DEVICE Xyzz doubled() const { return tangent(*this); }

  // madd-2008-s, 8M + 2S, where two of the products share a reduction.
  DEVICE void operator+=(const Affine<F>& b) {
    if (b.is_infinity()) return;
    if (is_infinity()) {
      *this = {b.x, b.y, F::one(), F::one()};
      return;
    }
    const F p = b.x * zz - x, r = b.y * zzz - y;
    if (p.is_zero()) {
      *this = r.is_zero() ? doubled() : infinity();
      return;
    }
    chord(p, r);
  }

  // add-2008-s, 12M + 2S: rescale to a common denominator, then go on as above.
  DEVICE void operator+=(const Xyzz& b) {
    if (b.is_infinity()) return;
    if (is_infinity()) {
      *this = b;
      return;
    }
    x = x * b.zz;
    const F p = b.x * zz - x;
    zz = zz * b.zz;
    y = y * b.zzz;
    const F r = b.y * zzz - y;
    zzz = zzz * b.zzz;
    if (p.is_zero()) {
      *this = r.is_zero() ? doubled() : infinity();
      return;
    }
    chord(p, r);
  }

  DEVICE Jacobian<F> jacobian() const { return {x * zz, y * zzz, zz}; }

  // Infinity has zzz = 0, whose inverse is taken as 0.
  DEVICE Affine<F> affine() const { return affine(inverse(zzz)); }

  // For a caller that has 1/zzz. 1/zz is (zz/zzz)².
  DEVICE Affine<F> affine(const F& over_zzz) const { return {x * square(zz * over_zzz), y * over_zzz}; }

 private:
  // dbl-2008-s-1, 6M + 3S. Infinity and points of order two both come out with zz = 0.
  static OUT_OF_LINE Xyzz tangent(Xyzz a) {
    const F u = twice(a.y), v = square(u), w = u * v, s = a.x * v, m = times<3>(square(a.x));
    const F x = square(m) - twice(s);
    return {x, dot(m, s - x, w, -a.y), v * a.zz, w * a.zzz};
  }

  // Adds the point that lies p ≠ 0 to the right of this one and r above it.
  DEVICE void chord(const F& p, const F& r) {
    const F pp = square(p), ppp = p * pp, q = x * pp;
    zz = zz * pp;
    zzz = zzz * ppp;
    x = square(r) - ppp - twice(q);
    y = dot(r, q - x, -y, ppp);
  }
};

// Launch bounds for a kernel that adds points, which takes about 15 coordinates' worth of registers.
// Where a header says that a thread owns a point, on G2 a pair of threads does.
template <class Point>
struct AddsPoints {
  static constexpr int kThreads = 128;
  static constexpr int kBlocks = sizeof(Point) <= 128 ? 4 : sizeof(typename Point::Stored) <= 192 ? 3 : 2;
};
