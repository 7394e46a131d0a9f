// Kernels that expose single field and curve operations to the tests. They are built into an image
// of their own, which no program embeds. A thread owns one set of operands.
#pragma once

#include "curve/xyzz.cuh"
#include "field/fp2.cuh"

template <class T>
struct Probe {
  static constexpr int kThreads = 128, kBlocks = 1;

  typename T::Stored* z;
  const typename T::Stored *a, *b;
  uint32_t count, operation;
};

// The operations are numbered as in backend/cuda/arithmetic_test.go.
template <class F>
struct FieldProbe : Probe<F> {
  static DEVICE F apply(uint32_t operation, F a, F b) {
    switch (operation) {
      case 0: return a + b;
      case 1: return a - b;
      case 2: return -a;
      case 3: return a * b;
      case 4: return square(a);
      case 5: return dot(a, b, -b, b);
      case 6: return inverse(a);
      default: return times<-5>(a);
    }
  }

  DEVICE void run() const {
    const uint32_t i = thread_index() / F::kLanes;
    if (i < this->count) apply(this->operation, F::load(this->a[i]), F::load(this->b[i])).store(this->z[i]);
  }
};

template <class Point, class F = typename Point::Field>
struct GroupProbe : Probe<Affine<F>> {
  // The same point over a denominator other than 1, so that zz and zzz take part.
  static OUT_OF_LINE Point lift(Affine<F> a, F z) {
    if (a.is_infinity()) return Point::infinity();
    const F zz = square(z), zzz = zz * z;
    return {a.x * zz, a.y * zzz, zz, zzz};
  }

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= this->count) return;
    const Affine<F> a = Affine<F>::load(this->a[i]), b = Affine<F>::load(this->b[i]);
    Point sum = lift(a, a.y + F::one());
    switch (this->operation) {
      case 0: sum += b; break;
      case 1: sum += lift(b, twice(b.x) + F::one()); break;
      default: sum = Point::doubled(sum);
    }
    sum.affine().store(this->z[i]);
  }
};

#define FIELD_PROBE(F) KERNEL(F##_probe, FieldProbe<F>)

#define GROUP_PROBE(G, Scalar)     \
  KERNEL(G##_probe, GroupProbe<G>) \
  KERNEL(G##_coordinate_probe, FieldProbe<G::Field>)
