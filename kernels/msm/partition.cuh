// Brings the (bucket, point) entries of each bucket together, dropping zero digits.
//
// Two passes do it: the first splits each set of buckets into groups by the high bits of the bucket, and the
// second splits each group by the low bits. Each counts, sums the counts, then scatters. A block owns
// a tile of kSortEntries of one window or group, so skewed scalars cost what uniform ones do. The
// order within a bucket is of no concern, which lets blocks claim their output with atomics.
#pragma once

#include "msm/digits.cuh"
#include "msm/scan.cuh"

struct alignas(8) Entry {
  uint32_t bucket;  // Counted across all sets.
  uint32_t point;   // With kNegative.
};

constexpr uint32_t kNoBucket = 0xffffffff;

// A block's part of the input. Its counters start at part << bits.
struct Span {
  uint32_t part, begin, count, first_point;
};

// The input of the first pass. Window w has the buckets of set w % sets, and the points of table w / sets.
// Each member of a batch has its own windows and sets, after those of the one before.
struct Windows {
  const uint32_t* digits;
  uint32_t count, bucket_bits, sets, windows;
  uint32_t stride;  // The length of a table, of which the count may cover only a part.

  DEVICE Span span() const {
    const uint32_t tiles = (count + kSortEntries - 1) / kSortEntries, begin = blockIdx.x % tiles * kSortEntries;
    const uint32_t row = blockIdx.x / tiles, member = row / windows, window = row % windows;
    return {member * sets + window % sets, row * count + begin, min(count - begin, kSortEntries),
            window / sets * stride + begin};
  }

  DEVICE Entry load(const Span& span, uint32_t offset) const {
    const uint32_t digit = digits[span.begin + offset], magnitude = digit & ~kNegative;
    return {magnitude == 0 ? kNoBucket : (span.part << bucket_bits) + magnitude - 1,
            (span.first_point + offset) | (digit & kNegative)};
  }
};

// The input of the second pass. The grid is sized for the worst case, so a span may be empty.
struct Groups {
  const Entry* entries;
  const uint32_t *starts, *first_tiles;  // Each has count + 1 values.
  uint32_t count;

  DEVICE Span span() const {
    if (blockIdx.x >= first_tiles[count]) return {};
    uint32_t group = 0;
    for (uint32_t above = count; above - group > 1;) {
      const uint32_t middle = (group + above) / 2;
      (first_tiles[middle] <= blockIdx.x ? group : above) = middle;
    }
    const uint32_t begin = starts[group] + (blockIdx.x - first_tiles[group]) * kSortEntries;
    return {group, begin, min(starts[group + 1] - begin, kSortEntries), 0};
  }

  DEVICE Entry load(const Span& span, uint32_t offset) const { return entries[span.begin + offset]; }
};

struct Sorts {
  static constexpr int kThreads = 256, kBlocks = 2;
  static constexpr uint32_t kPerThread = kSortEntries / kThreads, kBins = 1 << kSortBits;
};

// An entry's bin is bits [shift, shift + bits) of its bucket.
template <class Input>
struct Pass {
  Input input;
  uint32_t* counters;
  uint32_t shift, bits;

  DEVICE uint32_t bin(const Entry& e) const { return e.bucket >> shift & ((1u << bits) - 1); }

  // Loads this thread's entries, and zeroes the block's counts.
  DEVICE void start(const Span& span, Entry (&mine)[Sorts::kPerThread], uint32_t* counts) const {
#pragma unroll
    for (uint32_t j = 0; j < Sorts::kPerThread; j++) {
      const uint32_t offset = j * Sorts::kThreads + threadIdx.x;
      mine[j] = offset < span.count ? input.load(span, offset) : Entry{kNoBucket, 0};
    }
    for (uint32_t b = threadIdx.x; b < 1u << bits; b += Sorts::kThreads) counts[b] = 0;
    __syncthreads();
  }
};

// Adds the tile's histogram, built in shared memory, to the counters.
template <class Input>
struct Count : Sorts {
  Pass<Input> pass;

  DEVICE void run() const {
    __shared__ uint32_t counts[kBins];
    const Span span = pass.input.span();
    if (span.count == 0) return;
    Entry mine[kPerThread];
    pass.start(span, mine, counts);
#pragma unroll
    for (const Entry& e : mine) {
      if (e.bucket != kNoBucket) atomicAdd(&counts[pass.bin(e)], 1u);
    }
    __syncthreads();
    for (uint32_t b = threadIdx.x; b < 1u << pass.bits; b += kThreads) {
      if (counts[b] != 0) atomicAdd(&pass.counters[span.part << pass.bits | b], counts[b]);
    }
  }
};

// One block turns the groups' counts into cursors, and notes each group's first entry and tile.
struct ScanGroups {
  static constexpr int kThreads = 1024, kBlocks = 1;

  uint32_t *counters, *starts, *first_tiles;
  uint32_t count;

  DEVICE void run() const {
    uint32_t entries = 0, tiles = 0;
    for (uint32_t base = 0; base <= count; base += kThreads) {
      const uint32_t group = base + threadIdx.x, size = group < count ? counters[group] : 0;
      uint32_t more_entries, more_tiles;
      const uint32_t start = entries + exclusive_sum<kThreads>(size, more_entries);
      const uint32_t tile = tiles + exclusive_sum<kThreads>((size + kSortEntries - 1) / kSortEntries, more_tiles);
      if (group < count) counters[group] = start;
      if (group <= count) starts[group] = start, first_tiles[group] = tile;
      entries += more_entries, tiles += more_tiles;
    }
  }
};

// A block turns the counts of one group's buckets into cursors.
struct ScanBuckets : Sorts {
  uint32_t* counters;
  const uint32_t* starts;
  uint32_t bits;

  DEVICE void run() const {
    uint32_t* own = counters + (blockIdx.x << bits);
    uint32_t next = starts[blockIdx.x];
    if (next == starts[blockIdx.x + 1]) return;
    for (uint32_t base = 0; base < 1u << bits; base += kThreads) {
      const uint32_t b = base + threadIdx.x;
      uint32_t total;
      const uint32_t before = exclusive_sum<kThreads>(b < 1u << bits ? own[b] : 0, total);
      if (b < 1u << bits) own[b] = next + before;
      next += total;
    }
  }
};

// Orders the tile by bin in shared memory, claims room for each bin at its cursor, and writes the
// bins out as runs of adjacent entries.
template <class Input>
struct Scatter : Sorts {
  Pass<Input> pass;
  Entry* output;

  DEVICE void run() const {
    __shared__ Entry staged[kSortEntries];
    __shared__ uint16_t starts[kBins];
    __shared__ uint32_t counts[kBins];  // Later, how far each bin moves from the tile to the output.
    const Span span = pass.input.span();
    if (span.count == 0) return;
    Entry mine[kPerThread];
    uint32_t ranks[kPerThread];
    pass.start(span, mine, counts);
#pragma unroll
    for (uint32_t j = 0; j < kPerThread; j++) {
      if (j * kThreads < span.count) ranks[j] = rank(mine[j], counts);
    }
    __syncthreads();

    uint32_t kept = 0;
    for (uint32_t base = 0; base < 1u << pass.bits; base += kThreads) {
      const uint32_t b = base + threadIdx.x, size = b < 1u << pass.bits ? counts[b] : 0;
      uint32_t total;
      const uint32_t start = kept + exclusive_sum<kThreads>(size, total);
      if (size != 0) {
        starts[b] = start;
        counts[b] = atomicAdd(&pass.counters[span.part << pass.bits | b], size) - start;
      }
      kept += total;
    }
    __syncthreads();

#pragma unroll
    for (uint32_t j = 0; j < kPerThread; j++) {
      if (mine[j].bucket != kNoBucket) staged[starts[pass.bin(mine[j])] + ranks[j]] = mine[j];
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < kept; i += kThreads) {
      const Entry e = staged[i];
      output[counts[pass.bin(e)] + i] = e;
    }
  }

 private:
  // Counts e, and returns how many entries of its bin came before. Lanes that share lane 0's bin
  // make one addition between them, since atomics on one address run one by one.
  DEVICE uint32_t rank(const Entry& e, uint32_t* counts) const {
    const uint32_t lane = threadIdx.x % kWarp, bin = e.bucket == kNoBucket ? kNoBucket : pass.bin(e);
    const bool follows = bin == __shfl_sync(kAllLanes, bin, 0);
    const uint32_t followers = __ballot_sync(kAllLanes, follows);
    uint32_t own = 0;
    if (bin != kNoBucket && (lane == 0 || !follows)) own = atomicAdd(&counts[bin], lane == 0 ? __popc(followers) : 1);
    const uint32_t leader = __shfl_sync(kAllLanes, own, 0);
    return follows ? leader + __popc(followers & ((1u << lane) - 1)) : own;
  }
};
