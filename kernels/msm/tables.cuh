// Tables of 2^(step·k)·P for a fixed set of points. With them, windows share a set of buckets.
#pragma once

#include "curve/xyzz.cuh"

// A thread owns one point and all its multiples, with one inversion for the lot. Doubling does not
// depend on the curve's b, so each table starts again from z = 1 on an isomorphic curve. The true z
// is then the product of the ratios so far, which the way back down undoes one by one.
template <class Point>
struct BuildTables : AddsPoints<Point> {
  using F = typename Point::Field;
  using Addend = typename Point::Addend;

  typename Addend::Stored* tables;
  const typename Affine<F>::Stored* points;
  uint32_t begin, end, stride, count, step;

  DEVICE void run() const {
    const uint32_t i = begin + Point::owner();
    if (i >= end) return;
    F ratios[kMaxTables], z = F::one();
    Affine<F> p = Affine<F>::load(points[i]);
    Addend::from(p).store(tables[i]);
#pragma unroll 1
    for (uint32_t k = 1; k < count; k++) {
      Jacobian<F> q = {p.x, p.y, F::one()};
#pragma unroll 1
      for (uint32_t bit = 0; bit < step; bit++) q = q.doubled();
      if (q.z.is_zero()) q = {F::zero(), F::zero(), F::one()};
      p = {q.x, q.y};
      p.x.store(tables[k * stride + i].x), p.y.store(tables[k * stride + i].y);
      ratios[k] = q.z;
      z = z * q.z;
    }
    F over_z = inverse(z);
#pragma unroll 1
    for (uint32_t k = count - 1; k > 0; k--) {
      const F over_zz = square(over_z);
      auto& stored = tables[k * stride + i];
      Addend::from(Affine<F>{F::load(stored.x) * over_zz, F::load(stored.y) * (over_zz * over_z)}).store(stored);
      over_z = over_z * ratios[k];
    }
  }
};
