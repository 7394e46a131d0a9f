// Solves rows of A·w ∘ B·w = C·w, each for its one unknown wire, whose coefficient is 1. The rows of a launch
// do not depend on each other, but for running sums. Every value is fully reduced.
#pragma once

#include "sparse/sparse.cuh"

struct alignas(8) Definition {
  uint32_t row, wire;
};

template <class F>
struct Side {
  const F* coefficients;
  const uint32_t* starts;
  const Term* terms;

  // The row's value without the definition's wire, whatever that holds.
  DEVICE F known(const F* wires, const Definition& d) const {
    F total = F::zero();
    for (uint32_t i = starts[d.row], end = starts[d.row + 1]; i < end; i++) {
      const Term term = terms[i];
      if (term.column != d.wire) total = total + evaluate(term, wires, coefficients);
    }
    return total;
  }
};

// A thread owns one wire, which is in c.
template <class F>
struct SolveProducts {
  static constexpr int kThreads = 128, kBlocks = 4;

  F* wires;
  Side<F> a, b, c;
  const Definition* definitions;
  uint32_t count;

  DEVICE void run() const {
    if (thread_index() >= count) return;
    const Definition d = definitions[thread_index()];
    wires[d.wire] = a.known(wires, d) * b.known(wires, d) - c.known(wires, d);
  }
};

// The wires are in a. A thread owns every so many of them, which share one inversion by Montgomery's trick.
// Between its two passes, each wire holds its numerator times all the thread's earlier denominators.
template <class F>
struct SolveQuotients {
  static constexpr int kThreads = 128, kBlocks = sizeof(F) <= 32 ? 4 : 3;

  F* wires;
  Side<F> a, b, c;
  const Definition* definitions;
  uint32_t count, threads;

  DEVICE void run() const {
    const uint32_t first = thread_index();
    if (first >= threads) return;
    F product = F::one();
    uint32_t i = first;
    for (; i < count; i += threads) {
      const Definition d = definitions[i];
      const F denominator = b.known(wires, d);
      if (denominator.is_zero()) continue;
      wires[d.wire] = c.known(wires, d) * product;
      product = product * denominator;
    }
    product = inverse(product);
    while (i != first) {
      const Definition d = definitions[i -= threads];
      const F denominator = b.known(wires, d);
      if (denominator.is_zero()) {
        wires[d.wire] = F::zero();
        continue;
      }
      wires[d.wire] = F(wires[d.wire]) * product - a.known(wires, d);
      product = product * denominator;
    }
  }
};

// In the row of a running sum, this bit says that a has the wire of the definition before it.
constexpr uint32_t kContinues = 1u << 31;

// The first half of running sums. A thread owns one wire, and writes what its row adds to the sum before it.
template <class F>
struct SolveSummands {
  static constexpr int kThreads = 128, kBlocks = 4;

  F* wires;
  Side<F> a;
  const Definition* definitions;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i >= count) return;
    const Definition d = definitions[i];
    wires[d.wire] = a.known(wires, {d.row & ~kContinues, d.row & kContinues ? definitions[i - 1].wire : d.wire});
  }
};

// The second half, in one block. A thread owns a range of the wires. Shared memory has the sum that each range
// would end with if nothing came before it, and whether a new sum starts in it.
template <class F>
struct AddUpSummands {
  static constexpr int kThreads = 256, kBlocks = 1;

  F* wires;
  const Definition* definitions;
  uint32_t count;

  DEVICE void run() const {
    __shared__ F ends[kThreads];
    __shared__ bool restarts[kThreads];
    const uint32_t t = threadIdx.x;
    const uint32_t begin = uint64_t{count} * t / kThreads, end = uint64_t{count} * (t + 1) / kThreads;
    F sum = F::zero();
    bool restarted = false;
    for (uint32_t i = begin; i < end; i++) restarted |= add(sum, definitions[i]);
    ends[t] = sum;
    restarts[t] = restarted;
    __syncthreads();

    sum = F::zero();
    for (uint32_t earlier = t; earlier-- > 0;) {
      sum = sum + ends[earlier];
      if (restarts[earlier]) break;
    }
    for (uint32_t i = begin; i < end; i++) {
      const Definition d = definitions[i];
      add(sum, d);
      wires[d.wire] = sum;
    }
  }

  // Returns whether the definition starts a new sum.
  DEVICE bool add(F& sum, const Definition& d) const {
    const bool starts = !(d.row & kContinues);
    if (starts) sum = F::zero();
    sum = sum + F(wires[d.wire]);
    return starts;
  }
};
