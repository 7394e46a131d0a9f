// Fixed-base multiplication: each digit of a scalar picks an affine point from a table.
#pragma once

#include "curve/xyzz.cuh"

// A thread owns table[window·2^width + digit] = digit·2^(window·width)·G, which it adds up from
// doublings[i] = 2^i·G.
template <class Point>
struct MultiplesTable : AddsPoints<Point> {
  using Plain = Affine<typename Point::Field>;

  typename Plain::Stored* table;
  const typename Plain::Stored* doublings;
  uint32_t count, width;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    Point sum = Point::infinity();
#pragma unroll 1
    for (uint32_t bit = 0; bit < width; bit++) {
      if (i >> bit & 1) sum += Plain::load(doublings[(i >> width) * width + bit]);
    }
    sum.affine().store(table[i]);
  }
};

// A thread owns one product, and pays for its own inversion: copying the products to the host takes
// longer than all of this.
template <class Point, class Scalar>
struct Multiples : AddsPoints<Point> {
  using Plain = Affine<typename Point::Field>;

  typename Plain::Stored* products;
  const typename Plain::Stored* table;
  const Scalar* scalars;
  const uint32_t* selection;  // May be null.
  uint32_t count, width;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    auto k = scalars[selection ? selection[i] : i].plain().value;
    Point sum = Point::infinity();
#pragma unroll 1
    for (uint32_t window = 0; !k.is_zero(); window++) sum += Plain::load(table[window << width | k.take(width)]);
    sum.affine().store(products[i]);
  }
};
