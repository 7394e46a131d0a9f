// Points of y² = x³ + b as gnark-crypto stores them. No formula in this folder depends on b.
#pragma once

#include "field/fp.cuh"

// (0, 0) is infinity.
template <class F>
struct Affine {
  struct Stored {
    typename F::Stored x, y;
  };

  F x, y;

  static DEVICE Affine load(const Stored& from) { return {F::load(from.x), F::load(from.y)}; }
  static DEVICE Affine from(const Affine& a) { return a; }

  static DEVICE Affine from_parts(const typename F::Part& x, const typename F::Part& y, bool negated) {
    Affine a = {F::from_part(x), F::from_part(y)};
    negate_if(negated, a.y);
    return a;
  }

  static DEVICE Affine gather(const Stored& from, bool negated) {
    return from_parts(::gather(F::part_of(from.x)), ::gather(F::part_of(from.y)), negated);
  }

  DEVICE void store(Stored& to) const { x.store(to.x), y.store(to.y); }

  DEVICE bool is_infinity() const { return x.is_zero() & y.is_zero(); }

  DEVICE Affine operator-() const { return {x, -y}; }
};
