// Solves rows of A·w ∘ B·w = C·w, each for its one unknown wire, whose coefficient is 1. The rows of a launch
// do not depend on each other. Every value is fully reduced.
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

  // The row's value without its unknown, whatever that wire holds.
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
