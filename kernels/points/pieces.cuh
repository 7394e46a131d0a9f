// A sparse matrix times a vector of points. The host cuts the rows into short pieces, in which only
// the last coefficient may differ from ±1, and gathers each term's point.
#pragma once

#include "curve/xyzz.cuh"
#include "points/multiple.cuh"
#include "sparse/sparse.cuh"

// A thread owns one piece, which is never empty, and writes the sum of its terms.
template <class Point, class Scalar>
struct SumPieces : AddsPoints<Point> {
  using F = typename Point::Field;

  typename Affine<F>::Stored* sums;
  const uint32_t* starts;                    // Piece i is the terms from starts[i] up to starts[i + 1].
  const typename Affine<F>::Stored* points;  // One for each term.
  const uint32_t* positions;                 // Of each term's coefficient in the table.
  const Scalar* coefficients;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    uint32_t end = starts[i + 1];
    Jacobian<F> sum = {};
    if (const uint32_t last = positions[end - 1]; last != kOne && last != kMinusOne)
      sum = multiple(Affine<F>::load(points[--end]), Scalar(coefficients[last]));
#pragma unroll 1
    for (uint32_t term = starts[i]; term < end; term++) {
      Affine<F> p = Affine<F>::load(points[term]);
      negate_if(positions[term] == kMinusOne, p.y);
      sum += p;
    }
    sum.affine().store(sums[i]);
  }
};
