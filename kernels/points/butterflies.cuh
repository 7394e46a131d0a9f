// One stage of an NTT over points, by decimation in time. Points stay affine between stages: a
// butterfly's two inversions are little beside its multiplication.
#pragma once

#include "curve/xyzz.cuh"
#include "points/multiple.cuh"

// The points lie in runs of 2·half. A thread owns the k-th point a of a run's first half and the
// k-th point b of its second, and replaces them with a ± twiddle·b. Neighbouring threads have the
// same k in different runs, so that where the twiddle is 1 whole warps skip the multiplication.
template <class Point, class Scalar>
struct PointButterflies : AddsPoints<Point> {
  using F = typename Point::Field;

  typename Affine<F>::Stored* points;
  const Scalar* twiddles;  // Those of the first run, and then those of all the others.
  uint32_t begin, end;     // The butterflies of this launch.
  uint32_t half, runs;

  DEVICE void run() const {
    const uint32_t i = begin + Point::owner();
    if (i >= end) return;
    const uint32_t k = i / runs, own = i % runs, low = 2 * half * own + k;
    Jacobian<F> product = multiple(Affine<F>::load(points[low + half]), Scalar(twiddles[own == 0 ? k : half + k]));
    // The second half comes first, since both results read a.
#pragma unroll 1
    for (int side = 1; side >= 0; side--) {
      product = -product;
      Jacobian<F> sum = product;
      sum += Affine<F>::load(points[low]);
      sum.affine().store(points[low + side * half]);
    }
  }
};
