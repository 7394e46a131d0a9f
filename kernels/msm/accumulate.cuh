// Adds the partitioned entries into their buckets, with equal work per thread whatever the scalars.
//
// The list is cut into segments of one length, regardless of buckets. The thread that meets a
// bucket's first entry writes that bucket. A thread whose segment starts inside a bucket hands that
// first sum on as a carry. The carries are again a list ordered by bucket, many times shorter, and
// Merge treats it alike until none is left. No bucket ever has two writers in a launch.
#pragma once

#include "curve/xyzz.cuh"
#include "msm/partition.cuh"

// One slot per thread of the launch that fills it. An unused slot has kNoBucket.
template <class Point>
struct Carries {
  Point* sums;
  uint32_t* buckets;
};

template <class Point>
struct Accumulate : AddsPoints<Point> {
  Point* buckets;  // Zeroed.
  Carries<Point> carries;
  const Affine<typename Point::Field>* points;
  const Entry* entries;
  const uint32_t* entry_count;
  uint32_t threads;

  DEVICE void run() const {
    const uint32_t t = thread_index();
    if (t >= threads) return;
    const uint32_t total = *entry_count, length = max(total / threads + 1, kMinSegment);
    carries.buckets[t] = kNoBucket;
    if (size_t{t} * length >= total) return;
    const uint32_t begin = t * length, end = begin + min(length, total - begin);

    Entry next = entries[begin];
    const bool carried = begin > 0 && entries[begin - 1].bucket == next.bucket;
    if (carried) carries.buckets[t] = next.bucket;
    Point* target = carried ? &carries.sums[t] : &buckets[next.bucket];
    Point sum = Point::infinity();
#pragma unroll 1
    for (uint32_t i = begin; i < end; i++) {
      const Entry e = next;
      next = i + 1 < end ? entries[i + 1] : Entry{kNoBucket, 0};
      auto point = points[e.point & ~kNegative];
      if (e.point & kNegative) point.y = -point.y;
      sum += point;
      if (next.bucket != e.bucket) {
        *target = sum;
        sum = Point::infinity();
        if (next.bucket != kNoBucket) target = &buckets[next.bucket];
      }
    }
  }
};

// A thread owns kMergeWidth carries.
template <class Point>
struct Merge : AddsPoints<Point> {
  Point* buckets;
  Carries<Point> from, to;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t t = thread_index(), begin = t * kMergeWidth, end = min(begin + kMergeWidth, count);
    if (begin >= count) return;
    const uint32_t head = from.buckets[begin];
    const uint32_t carried = t > 0 && from.buckets[begin - 1] == head ? head : kNoBucket;
    to.buckets[t] = carried;
    if (carried != kNoBucket) to.sums[t] = Point::infinity();
#pragma unroll 1
    for (uint32_t i = begin; i < end; i++) {
      const uint32_t bucket = from.buckets[i];
      if (bucket == kNoBucket) continue;
      Point* target = bucket == carried ? &to.sums[t] : &buckets[bucket];
      Point sum = *target;
      sum += Point(from.sums[i]);
      *target = sum;
    }
  }
};
