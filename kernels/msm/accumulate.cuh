// Adds the partitioned entries into their buckets, with equal work per thread whatever the scalars.
//
// The list is cut into segments of one length, regardless of buckets. The thread that meets a
// bucket's first entry writes that bucket. A thread whose segment starts inside a bucket hands that
// first sum on as a carry. The carries are again a list ordered by bucket, many times shorter, and
// Merge treats it alike until none is left. No bucket ever has two writers in a launch.
#pragma once

#include "curve/shared_xyzz.cuh"
#include "field/called.cuh"
#include "msm/pairs.cuh"

// One slot per thread of the launch that fills it. An unused slot has kNoBucket.
template <class Point>
struct Carries {
  typename Point::Stored* sums;
  uint32_t* buckets;
};

template <class Point>
struct Accumulate : AddsPoints<Point> {
  using F = typename Point::Field;

  typename Point::Stored* buckets;  // Zeroed.
  Carries<Point> carries;
  Sources<typename Point::Addend> sources;
  Entry* entries;
  const uint32_t* entry_count;
  uint32_t threads;
  uint32_t wave;         // The threads that the card holds at once.
  uint32_t wave_length;  // A further wave is used only if each segment then has this many entries.
  uint32_t rounds;       // The most rounds of affine additions, which only AccumulatePairs takes.
  uint32_t least_pairs;  // With fewer, a round's inversion costs more than it saves.

  DEVICE void run() const {
    keep_moves_off_multiplier<F>(buckets);
    constexpr bool kWouldSpill = sizeof(F) > 48 && kAmpleSharedMemory;
    add_up<std::conditional_t<kWouldSpill, SharedXyzz<F, AddsPoints<Point>::kThreads>, Point>>(own_segment());
  }

  struct Segment {
    uint32_t begin, count;
    uint32_t length;  // Of all segments before the last.
  };

  DEVICE Segment own_segment() const {
    const uint32_t t = Point::owner(), total = *entry_count;
    const uint32_t used = min(threads, max(total / wave_length / wave, 1u) * wave);
    const uint32_t length = max((total / used / 2 + 1) * 2, kMinSegment);
    if (size_t{t} * length >= total) return {0, 0, length};
    return {t * length, min(length, total - t * length), length};
  }

  template <class Sum>
  DEVICE void add_up(const Segment& segment) const {
    const uint32_t t = Point::owner(), end = segment.begin + segment.count;
    if (segment.count == 0) {
      if (t < threads) carries.buckets[t] = kNoBucket;
      return;
    }
    Entry next = entries[segment.begin];
    // A round of the thread before writes here only if it has added nothing, and then changes nothing.
    const bool carried = segment.begin > 0 && entries[segment.begin - 1].bucket == next.bucket;
    carries.buckets[t] = carried ? next.bucket : kNoBucket;
    auto* target = carried ? &carries.sums[t] : &buckets[next.bucket];
    Sum sum = Sum::infinity();
#pragma unroll 1
    for (uint32_t i = segment.begin; i < end;) {
      const Entry e = next;
      const auto point = Point::Addend::gather(sources.at(e), e.point & kNegative);
      next = ++i < end ? entries[i] : Entry{kNoBucket, 0};
      sum += point;
      if (next.bucket != e.bucket) {
        sum.store(*target);
        sum = Sum::infinity();
        if (next.bucket != kNoBucket) target = &buckets[next.bucket];
      }
    }
  }
};

// Accumulate after rounds of affine additions. They are one kernel, so that warps which wait for memory in a
// round run beside others which wait for the multiplier. A warp owns a row of the sums for most of its segments'
// length.
template <class Point>
struct AccumulatePairs : Accumulate<Point> {
  using F = typename Point::Field;
  // Shared memory has seven coordinates a thread, and 48 KiB a block.
  static constexpr int kThreads = sizeof(F) <= 48 ? 128 : 64;
  static constexpr int kBlocks = AddsPoints<Point>::kBlocks * AddsPoints<Point>::kThreads / kThreads;

  DEVICE void run() const {
    using Pairs = Round<F, kThreads>;
    keep_moves_off_multiplier<F>(this->buckets);
    auto segment = this->own_segment();
    uint32_t rows_left = segment.length - (segment.length >> (this->rounds + 1));
    uint32_t first_sum = thread_index() / kWarp * rows_left * Pairs::kRow;
#pragma unroll 1
    for (uint32_t round = 0; round < this->rounds; round++) {
      const uint32_t rows = warp_max(segment.count / 2);
      if (rows < max(this->least_pairs, 1u) || rows > rows_left) break;
      segment.count = Pairs{this->sources, this->entries + segment.begin, segment.count, first_sum, rows}.run();
      first_sum += rows * Pairs::kRow, rows_left -= rows;
    }
    this->template add_up<Point>(segment);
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
