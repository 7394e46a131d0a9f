// A sparse matrix times a vector of points. The host cuts the rows into short pieces, in which only
// the last coefficient may differ from ±1, and gathers each term's point.
#pragma once

#include "curve/xyzz.cuh"
#include "points/multiple.cuh"

// A thread owns one piece, which is never empty, and writes the sum of its terms.
template <class Point, class Scalar>
struct SumPieces : AddsPoints<Point> {
  using F = typename Point::Field;

  typename Affine<F>::Stored* sums;
  // Piece i is the terms from starts[i] up to starts[i + 1]. With null it is term i, and sums may be points.
  const uint32_t* starts;
  const typename Affine<F>::Stored* points;  // One for each term.
  const bool* negated;                       // For each term but a piece's last, whether its coefficient is -1.
  const Scalar* scalars;                     // For each piece, the coefficient of its last term.
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    const uint32_t first = starts ? starts[i] : i, last = starts ? starts[i + 1] - 1 : i;
    Jacobian<F> sum = multiple(Affine<F>::load(points[last]), Scalar(scalars[i]));
#pragma unroll 1
    for (uint32_t term = first; term < last; term++) {
      Affine<F> p = Affine<F>::load(points[term]);
      negate_if(negated[term], p.y);
      sum += p;
    }
    sum.affine().store(sums[i]);
  }
};
