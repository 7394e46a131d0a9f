// Batched affine additions, which take 5M + 1S where XYZZ takes 8M + 2S.
//
// A round adds entry 2j·stride to entry (2j + 1)·stride wherever the two have one bucket. The first
// then refers to the sum and the second is marked as absorbed, so nothing moves. Pairs with equal or
// zero x, which covers infinity, P + P and P - P, are left to the complete formulas.
#pragma once

#include "curve/xyzz.cuh"
#include "msm/partition.cuh"

// In an entry's point: its index is among the sums.
constexpr uint32_t kSummed = 1u << 30;
constexpr uint32_t kAbsorbed = 0xffffffff;

// Where entries' points lie.
template <class F>
struct Sources {
  const typename Affine<F>::Stored* points;
  typename Affine<F>::Stored* sums;

  DEVICE const typename Affine<F>::Stored& at(uint32_t point) const {
    return (point & kSummed ? sums : points)[point % kSummed];
  }

  DEVICE F x(uint32_t point) const { return F::load(at(point).x); }

  DEVICE F y(uint32_t point) const {
    F y = F::load(at(point).y);
    negate_if(point & kNegative, y);
    return y;
  }
};

// A thread owns every threads-th pair, and one inversion for them all. On the way up it keeps the
// running product of the denominators where the sums will go.
template <class Point>
struct AddPairs : AddsPoints<Point> {
  using F = typename Point::Field;

  Sources<F> sources;
  Entry* entries;
  const uint32_t* entry_count;
  uint32_t threads, stride, first_sum;
  uint32_t least_pairs;  // With fewer, as from small scalars, the inversions cost more than is saved.

  DEVICE void run() const {
    const uint32_t t = Point::owner(), pairs = (*entry_count + stride - 1) / (2 * stride);
    if (t >= threads || pairs < least_pairs || t >= pairs) return;
    const uint32_t count = (pairs - t - 1) / threads + 1;

    F product = F::one();
    Pair next = pair(t);
#pragma unroll 1
    for (uint32_t i = 0, j = t; i < count; i++, j += threads) {
      const Pair p = next;
      const F x1 = sources.x(p.first), x2 = sources.x(p.second);
      if (i + 1 < count) next = pair(j + threads);
      if (!p.adds(x1, x2)) continue;
      product.store(sources.sums[first_sum + j].x);
      product = product * (x2 - x1);
    }

    F over = inverse(product);
#pragma unroll 1
    for (uint32_t i = count, j = t + (count - 1) * threads; i > 0; i--, j -= threads) {
      const Pair p = next;
      const F x1 = sources.x(p.first), x2 = sources.x(p.second), y1 = sources.y(p.first), y2 = sources.y(p.second);
      auto& sum = sources.sums[first_sum + j];
      const F before = F::load(sum.x);
      if (i > 1) next = pair(j - threads);
      if (!p.adds(x1, x2)) continue;
      const F slope = (y2 - y1) * (over * before), x = square(slope) - x1 - x2;
      over = over * (x2 - x1);
      Affine<F>{x, slope * (x1 - x) - y1}.store(sum);
      entries[2 * j * stride].point = kSummed | (first_sum + j);
      entries[(2 * j + 1) * stride].point = kAbsorbed;
    }
  }

 private:
  struct Pair {
    uint32_t first, second;
    bool together;

    DEVICE bool adds(const F& x1, const F& x2) const {
      return together & !x1.is_zero() & !x2.is_zero() & !(x2 - x1).is_zero();
    }
  };

  // Called one step ahead, so that the points are on their way.
  DEVICE Pair pair(uint32_t j) const {
    const Entry a = entries[2 * j * stride], b = entries[(2 * j + 1) * stride];
    prefetch(&sources.at(a.point)), prefetch(&sources.at(b.point));
    return {a.point, b.point, a.bucket == b.bucket};
  }
};
