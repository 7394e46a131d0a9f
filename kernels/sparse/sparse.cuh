// Sparse matrix times vector. Most rows have a few terms, but a lookup argument's sum, or the
// constant wire's column in a setup, has millions. Those get a block each.
#pragma once

#include "field/fp.cuh"

struct alignas(8) Term {
  uint32_t coefficient, column;
};

// Positions in the coefficient table, as in package internal/ops/sparse.
constexpr uint32_t kOne = 1, kMinusOne = 3;

template <class F>
DEVICE F evaluate(const Term& term, const F* v, const F* coefficients) {
  const F value = v[term.column];
  if (term.coefficient == kMinusOne) return -value;
  return term.coefficient == kOne ? value : value * F(coefficients[term.coefficient]);
}

template <class F>
struct SparseProduct {
  F* z;
  const F *v, *coefficients;
  const uint32_t* starts;
  const Term* terms;
  uint32_t z_stride, v_stride;  // From one member of a batch to the next.

  DEVICE F& result(uint32_t member, uint32_t row) const { return z[size_t{member} * z_stride + row]; }

  DEVICE F sum(uint32_t member, size_t begin, size_t end, uint32_t stride) const {
    F total = F::zero();
    for (size_t i = begin; i < end; i += stride) {
      const Term term = terms[i];
      total = total + evaluate(term, v + size_t{member} * v_stride, coefficients);
    }
    return total;
  }
};

// A thread owns one element of z: a short row, or a zero of the padding.
template <class F>
struct ShortRows {
  static constexpr int kThreads = 128, kBlocks = sizeof(F) <= 32 ? 8 : 5;

  SparseProduct<F> m;
  uint32_t rows, count, batch;

  DEVICE void run() const {
    const uint32_t member = thread_index() / count, row = thread_index() % count;
    if (member >= batch) return;
    const uint32_t begin = row < rows ? m.starts[row] : 0, end = row < rows ? m.starts[row + 1] : 0;
    if (end - begin <= kLongRow) m.result(member, row) = m.sum(member, begin, end, 1);
  }
};

// A block owns one long row. Shared memory holds its threads' partial sums.
template <class F>
struct LongRows {
  static constexpr int kThreads = 512, kBlocks = 1;

  SparseProduct<F> m;
  const uint32_t* rows;
  uint32_t count;

  DEVICE void run() const {
    __shared__ F sums[kThreads];
    const uint32_t member = blockIdx.x / count, row = rows[blockIdx.x % count], t = threadIdx.x;
    sums[t] = m.sum(member, size_t{m.starts[row]} + t, m.starts[row + 1], kThreads);
    for (uint32_t half = kThreads / 2; half > 0; half /= 2) {
      __syncthreads();
      if (t < half) sums[t] = sums[t] + sums[t + half];
    }
    if (t == 0) m.result(member, row) = sums[0];
  }
};
