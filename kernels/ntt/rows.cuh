// A batch of polynomials, and the kernels that move its elements about.
#pragma once

#include "field/fp.cuh"

// Rows of 2^size_bits elements, with gap elements between one and the next. Indices skip the gaps,
// and run up to count.
template <class F>
struct Rows {
  F* data;
  uint32_t count, size_bits, gap;

  DEVICE F& operator[](uint32_t i) const { return data[i + (i >> size_bits) * gap]; }
  DEVICE uint32_t column(uint32_t i) const { return i & ((1u << size_bits) - 1); }
};

// A factor for each column, as the product of two short tables. A null table is all ones.
template <class F>
struct Scales {
  const F *high, *low;  // Where high is null, so is low.

  // Exact even for an x below 4p.
  DEVICE F apply(const F& x, uint32_t column) const {
    const F scaled = F(high[column >> kScaleBits]) * x;
    return low ? scaled * F(low[column % (1 << kScaleBits)]) : scaled;
  }
};

template <class F>
struct Moves {
  static constexpr int kThreads = 256, kBlocks = 2;
  static constexpr uint32_t kElements = F::Parameters::kMovedElements;
};

// Fills each row of to with copies of the scaled row of from, which may be its own head. A block
// owns kElements of from.
template <class F>
struct RepeatRows : Moves<F> {
  Rows<F> to, from;
  Scales<F> scales;

  DEVICE void run() const {
    constexpr uint32_t kEach = Moves<F>::kElements / Moves<F>::kThreads;
    const auto index = [](uint32_t k) { return (blockIdx.x * kEach + k) * Moves<F>::kThreads + threadIdx.x; };
    F own[kEach];
#pragma unroll
    for (uint32_t k = 0; k < kEach; k++) own[k] = index(k) < from.count ? from[index(k)] : F::zero();
#pragma unroll
    for (uint32_t k = 0; k < kEach; k++) {
      if (index(k) >= from.count) return;
      const uint32_t column = from.column(index(k));
      const F x = scales.high ? scales.apply(own[k], column) : own[k];
      F* row = &to[index(k) >> from.size_bits << to.size_bits];
#pragma unroll 1
      for (uint32_t j = column; j >> to.size_bits == 0; j += 1u << from.size_bits) row[j] = x;
    }
  }
};

// Reverses the bits of each column's number, in place.
//
// With a column written as (top, middle, bottom), the columns of one middle form a square that trades
// places with the square of the reversed middle. A block owns kElements of such pairs' elements, and
// transposes them in shared memory, so that it reads and writes adjacent ones.
template <class F>
struct ReverseRows : Moves<F> {
  using Moves<F>::kThreads;
  using Moves<F>::kElements;

  Rows<F> rows;

  DEVICE void run() const {
    __shared__ F squares[2][kElements + kElements / kWarp];
    const uint32_t square_bits = 2 * side_bits();
    each_pair([&](uint32_t k, F& own, F& other) { squares[0][padded(k)] = own, squares[1][padded(k)] = other; });
    __syncthreads();
    each_pair([&](uint32_t k, F& own, F& other) {
      const uint32_t mirror = padded(k >> square_bits << square_bits | reversed(k, square_bits));
      own = squares[1][mirror], other = squares[0][mirror];
    });
  }

 private:
  DEVICE uint32_t side_bits() const { return min(uint32_t(__ffs(kElements) - 1), rows.size_bits) / 2; }
  static DEVICE uint32_t padded(uint32_t k) { return k + k / kWarp; }
  static DEVICE uint32_t reversed(uint32_t x, uint32_t bits) { return bits == 0 ? 0 : __brev(x) >> (32 - bits); }

  template <class Visit>
  DEVICE void each_pair(Visit visit) const {
    const uint32_t side = side_bits(), middle_bits = rows.size_bits - 2 * side, mask = (1u << side) - 1;
#pragma unroll
    for (uint32_t base = 0; base < kElements; base += kThreads) {
      const uint32_t k = base + threadIdx.x, item = blockIdx.x * kElements + k;
      const uint32_t middle = rows.column(item) >> 2 * side, other = reversed(middle, middle_bits);
      const uint32_t ends = (item - rows.column(item)) | (k >> side & mask) << (side + middle_bits) | (k & mask);
      if (item < rows.count && middle <= other) visit(k, rows[ends | middle << side], rows[ends | other << side]);
    }
  }
};
