// Weighs the buckets: Σ (b + 1)·B[b] = Σ B[b] + Σ 2^k·(the sum of the B[b] whose b has bit k).
//
// Each launch of Fold adds the upper half of every live range of a set of buckets onto its lower half. The
// upper half of the range at 0 then becomes a range of its own: it holds the buckets with that bit.
// In the end B[0] is the sum of all and B[2^k] that of bit k. This takes two additions per bucket
// like a running sum, but in place, one addition deep per bit, and with no doubling.
#pragma once

#include "curve/xyzz.cuh"

// A thread owns one addition. Ranges are 2^(half_bits + 1) long, and start at 0 and at every power
// of two from that length on.
template <class Point>
struct Fold : AddsPoints<Point> {
  typename Point::Stored* buckets;
  uint32_t count, bucket_bits, half_bits;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    const uint32_t half = 1u << half_bits, ranges = bucket_bits - half_bits;
    const uint32_t set = (i >> half_bits) / ranges, range = (i >> half_bits) % ranges;
    auto* lower = buckets + (set << bucket_bits) + (range == 0 ? 0 : half << range) + i % half;
    const Point upper = Point::load(lower[half]);
    if (upper.is_infinity()) return;
    Point sum = Point::load(lower[0]);
    sum += upper;
    sum.store(lower[0]);
  }
};

// A thread owns one bit position of the scalars, and writes the point that has that weight. What is
// left is one chain of doublings, which the host does faster than a single thread here.
template <class Point>
struct BitSums : AddsPoints<Point> {
  typename Jacobian<typename Point::Field>::Stored* sums;
  const typename Point::Stored* buckets;
  uint32_t count, bucket_bits;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    const uint32_t bit = i % (bucket_bits + 1);
    const auto* set = buckets + (i / (bucket_bits + 1) << bucket_bits);
    Point sum = bit < bucket_bits ? Point::load(set[1u << bit]) : Point::infinity();
    if (bit == 0) sum += Point::load(set[0]);
    sum.jacobian().store(sums[i]);
  }
};
