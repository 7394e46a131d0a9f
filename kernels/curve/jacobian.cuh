// Jacobian coordinates, which double in fewer products than XYZZ and add in more. The formulas are
// the Explicit-Formulas Database's, completed with infinity, P + P and P - P.
#pragma once

#include "curve/affine.cuh"

// (x/z², y/z³), or infinity where z = 0.
template <class F>
struct Jacobian {
  struct Stored {
    typename F::Stored x, y, z;
  };

  F x, y, z;

  static DEVICE Jacobian from(const Affine<F>& a) { return {a.x, a.y, select(a.is_infinity(), F::zero(), F::one())}; }

  DEVICE void store(Stored& to) const { x.store(to.x), y.store(to.y), z.store(to.z); }

  DEVICE bool is_infinity() const { return z.is_zero(); }

  DEVICE Jacobian operator-() const { return {x, -y, z}; }

  // 4M + 3S, where two of the products share a reduction. Points of order two come out with z = 0.
  DEVICE Jacobian doubled() const {
    const F yy2 = twice(square(y)), s = twice(x * yy2), m = times<3>(square(x)), x3 = square(m) - twice(s);
    return {x3, dot(m, s - x3, yy2, times<-2>(yy2)), twice(y * z)};
  }

  // madd-2004-hmv, 8M + 3S.
  DEVICE void operator+=(const Affine<F>& b) {
    if (b.is_infinity()) return;
    if (is_infinity()) {
      *this = from(b);
      return;
    }
    const F zz = square(z), p = b.x * zz - x, r = b.y * (zz * z) - y;
    if (p.is_zero() && r.is_zero()) {
      *this = doubled();
      return;
    }
    const F pp = square(p), ppp = p * pp, q = x * pp;
    x = square(r) - ppp - twice(q);
    y = dot(r, q - x, -y, ppp);
    z = z * p;
  }

  // 12M + 4S. Scaled by b.z, the curve has b in affine form.
  DEVICE void operator+=(const Jacobian& b) {
    if (b.is_infinity()) return;
    const F zz = square(b.z);
    x = x * zz;
    y = y * (zz * b.z);
    *this += Affine<F>{b.x, b.y};
    z = z * b.z;
  }

  // The inverse of 0 is taken as 0, which gives infinity its affine form.
  DEVICE Affine<F> affine() const {
    const F over_z = inverse(z), over_zz = square(over_z);
    return {x * over_zz, y * (over_zz * over_z)};
  }
};
