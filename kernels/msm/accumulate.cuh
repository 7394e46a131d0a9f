// Adds the partitioned entries into their buckets, with equal work per thread whatever the scalars.
//
// The list is cut into segments of one length, regardless of buckets. The thread that meets a
// bucket's first entry writes that bucket. A thread whose segment starts inside a bucket hands that
// first sum on as a carry. The carries are again a list ordered by bucket, many times shorter, and
// Merge treats it alike until none is left. No bucket ever has two writers in a launch.
//
// Segments start at multiples of kMinSegment, and so never at an entry that AddPairs has absorbed.
#pragma once

#include "curve/xyzz.cuh"
#include "msm/pairs.cuh"

// One slot per thread of the launch that fills it. An unused slot has kNoBucket.
template <class Point>
struct Carries {
  typename Point::Stored* sums;
  uint32_t* buckets;
};

template <class Point>
struct Accumulate : AddsPoints<Point> {
  typename Point::Stored* buckets;  // Zeroed.
  Carries<Point> carries;
  Sources<typename Point::Field> sources;
  const Entry* entries;
  const uint32_t* entry_count;
  uint32_t threads;

  DEVICE void run() const {
    const uint32_t t = Point::owner();
    if (t >= threads) return;
    const uint32_t total = *entry_count, length = (total / threads / kMinSegment + 1) * kMinSegment;
    if (size_t{t} * length >= total) {
      carries.buckets[t] = kNoBucket;
      return;
    }
    const uint32_t begin = t * length, end = begin + min(length, total - begin);

    Entry next = entries[begin];
    const bool carried = begin > 0 && entries[begin - 1].bucket == next.bucket;
    carries.buckets[t] = carried ? next.bucket : kNoBucket;
    auto* target = carried ? &carries.sums[t] : &buckets[next.bucket];
    Point sum = Point::infinity();
#pragma unroll 1
    for (uint32_t i = begin; i < end;) {
      const Entry e = next;
      const Affine<typename Point::Field> point = {sources.x(e.point), sources.y(e.point)};
      do {
        next = ++i < end ? entries[i] : Entry{kNoBucket, 0};
      } while (next.point == kAbsorbed);
      sum += point;
      if (next.bucket != e.bucket) {
        sum.store(*target);
        sum = Point::infinity();
        if (next.bucket != kNoBucket) target = &buckets[next.bucket];
      }
    }
  }
};

// A thread owns kMergeWidth carries.
template <class Point>
struct Merge : AddsPoints<Point> {
  typename Point::Stored* buckets;
  Carries<Point> from, to;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t t = Point::owner(), begin = t * kMergeWidth, end = min(begin + kMergeWidth, count);
    if (begin >= count) return;
    const uint32_t head = from.buckets[begin];
    const uint32_t carried = t > 0 && from.buckets[begin - 1] == head ? head : kNoBucket;
    to.buckets[t] = carried;
    if (carried != kNoBucket) Point::infinity().store(to.sums[t]);
#pragma unroll 1
    for (uint32_t i = begin; i < end; i++) {
      const uint32_t bucket = from.buckets[i];
      if (bucket == kNoBucket) continue;
      auto* target = bucket == carried ? &to.sums[t] : &buckets[bucket];
      Point sum = Point::load(*target);
      sum += Point::load(from.sums[i]);
      sum.store(*target);
    }
  }
};
