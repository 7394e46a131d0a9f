// The twisted Edwards form -x² + y² = 1 + d·x²·y² of the curve y² = x³ + 1, where an addition takes seven products.
// The formulas are those of Hisil, Wong, Carter and Dawson (2008). On points of odd order they have no exceptions,
// and they are for no others.
//
// The curve's (x, y) is (c·(x + 1)/y, (x + 1 - r)/(x + 1 + r)) here, where r² = 3 and c² = 3 - 2r. C has those
// constants.
#pragma once

#include "curve/jacobian.cuh"

// A point of a table, as the addition takes it: y - x, y + x and 2d·x·y.
template <class F, class C>
struct EdwardsAddend {
  using Field = F;

  // BuildTables keeps the curve's own x and y in the first two for a while.
  struct Stored {
    F x, y, product;
  };

  F minus, plus, product;

  static DEVICE EdwardsAddend from(const Affine<F>& a) {
    if (a.is_infinity()) return {F::one(), F::one(), F::zero()};
    const F u = a.x + F::one(), r = {C::r()}, over = inverse(a.y * (u + r));
    const F x = F{C::c()} * u * (u + r) * over, y = (u - r) * a.y * over;
    return {y - x, y + x, F{C::twice_d()} * x * y};
  }

  static DEVICE EdwardsAddend gather(const Stored& from, bool negated) {
    EdwardsAddend a = {::gather(negated ? from.y : from.x), ::gather(negated ? from.x : from.y),
                       ::gather(from.product)};
    negate_if(negated, a.product);
    return a;
  }

  DEVICE void store(Stored& to) const { to = {minus, plus, product}; }
};

// (x/z, y/z), with t = x·y/z. Zeroed memory is the neutral point too.
template <class F, class C>
struct Edwards {
  using Field = F;
  using Addend = EdwardsAddend<F, C>;
  using Stored = Edwards;

  F x, y, z, t;

  static DEVICE uint32_t owner() { return thread_index(); }

  static DEVICE Edwards infinity() { return {F::zero(), F::one(), F::one(), F::zero()}; }

  static DEVICE Edwards load(const Stored& from) {
    const Edwards a = from;
    return a.z.is_zero() ? infinity() : a;
  }

  DEVICE void store(Stored& to) const { to = *this; }

  DEVICE bool is_infinity() const { return x.is_zero() & (y - z).is_zero(); }

  // madd-2008-hwcd-3, 7M.
  DEVICE void operator+=(const Addend& b) { finish((y - x) * b.minus, (y + x) * b.plus, t * b.product, twice(z)); }

  // add-2008-hwcd-3, 9M.
  DEVICE void operator+=(const Edwards& b) {
    const F minus = (y - x) * (b.y - b.x), plus = (y + x) * (b.y + b.x);
    finish(minus, plus, t * b.t * F{C::twice_d()}, twice(z * b.z));
  }

  // The point on the curve itself. The neutral point comes out with z = 0.
  DEVICE Jacobian<F> jacobian() const {
    const F above = F{C::r()} * (z + y), denominator = (z - y) * x;
    return {(above - (z - y)) * x * denominator, above * F{C::c()} * z * square(denominator), denominator};
  }

 private:
  DEVICE void finish(const F& minus, const F& plus, const F& tt, const F& zz) {
    const F e = plus - minus, f = zz - tt, g = zz + tt, h = plus + minus;
    x = e * f, y = g * h, z = f * g, t = e * h;
  }
};
