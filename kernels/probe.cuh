// Kernels that expose single field and curve operations to backend/cuda/arithmetic_test.go, which
// asks for each by name. They are built into images of their own, which no program embeds.
//
// A thread owns one set of operands: a, b and a small number n. An unknown name writes nothing.
#pragma once

#include "curve/xyzz.cuh"
#include "field/called.cuh"
#include "field/fp2.cuh"

// FNV-1a.
DEVICE constexpr uint32_t named(const char* name, uint32_t hash = 2166136261) {
  return *name ? named(name + 1, (hash ^ *name) * 16777619) : hash;
}

template <class T>
struct Probe {
  static constexpr int kThreads = 128, kBlocks = 1;

  typename T::Stored* results;
  const typename T::Stored *first, *second;
  const uint32_t* numbers;
  uint32_t count, operation;
};

template <class F>
struct FieldProbe : Probe<F> {
  static DEVICE F truth(bool holds) { return select(holds, F::one(), F::zero()); }

  DEVICE void run() const {
    const uint32_t i = thread_index() / F::kLanes;
    if (i >= this->count) return;
    F a = F::load(this->first[i]);
    const F b = F::load(this->second[i]);
    const uint32_t n = this->numbers[i];
    switch (this->operation) {
      case named("add"): a = a + b; break;
      case named("sub"): a = a - b; break;
      case named("mul"): a = a * b; break;
      case named("square"): a = square(a); break;
      case named("n-fold square"): a = square(a, n % 5); break;
      case named("dot"): a = dot(a, b, -b, b); break;
      case named("neg"): a = -a; break;
      case named("double"): a = twice(a); break;
      case named("times -5"): a = times<-5>(a); break;
      case named("halve"): a = half(a); break;
      case named("shift right"): a = a >> n; break;
      case named("set zero"): set_zero(a); break;
      case named("is zero"): a = truth(a.is_zero()); break;
      case named("is odd"): a = truth(a.is_odd()); break;
      case named("inverse"): a = inverse(a); break;
      case named("is above half"): a = truth(a.is_above_half()); break;
      case named("root of square"): a = root(square(a)), negate_if(a.is_above_half(), a); break;
      case named("copy if"): copy_if(n % 2, a, b); break;
      case named("add if"): add_if(n % 2, a, b); break;
      case named("sub if"): sub_if(n % 2, a, b); break;
      case named("neg if"): negate_if(n % 2, a); break;
      default: return;
    }
    a.store(this->results[i]);
  }
};

template <class F>
struct GroupProbe : Probe<Affine<F>> {
  // The same point over a denominator other than 1, so that every coordinate takes part.
  static OUT_OF_LINE Jacobian<F> lift(Affine<F> a) {
    const F z = a.is_infinity() ? F::zero() : times<5>(a.x) + twice(a.y) + F::one(), zz = square(z);
    return {a.x * zz, a.y * (zz * z), z};
  }

  DEVICE void run() const {
    const uint32_t i = Xyzz<F>::owner();
    if (i >= this->count) return;
    const Affine<F> a = Affine<F>::load(this->first[i]), b = Affine<F>::load(this->second[i]);
    const Jacobian<F> ja = lift(a), jb = lift(b);
    const Xyzz<F> xa = Xyzz<F>::from(ja), xb = Xyzz<F>::from(jb);
    const auto give = [&](const Affine<F>& result) { result.store(this->results[i]); };
    switch (this->operation) {
      case named("xyzz add"): return give(affine(sum(xa, xb)));
      case named("xyzz mixed add"): return give(affine(sum(xa, b)));
      case named("xyzz double"): return give(affine(xa.doubled()));
      case named("xyzz neg"): return give(affine(-xa));
      case named("jacobian add"): return give(affine(sum(ja, jb)));
      case named("jacobian mixed add"): return give(affine(sum(ja, b)));
      case named("jacobian double"): return give(affine(ja.doubled()));
      case named("jacobian neg"): return give(affine(-ja));
      case named("affine neg"): return give(-a);
      case named("jacobian to affine"): return give(affine(ja));
      case named("jacobian to xyzz to affine"): return give(affine(xa));
      case named("xyzz to jacobian"): return give(affine(xa.jacobian()));
      // The sum tells infinity from a point at (0, 0).
      case named("affine to jacobian"): return give(affine(sum(jb, Jacobian<F>::from(a))));
      case named("affine to xyzz"): return give(affine(sum(xb, Xyzz<F>::from(a))));
    }
  }

 private:
  // Out of line, so that each is compiled once.
  template <class A, class B>
  static OUT_OF_LINE A sum(A a, B b) {
    a += b;
    return a;
  }

  template <class Point>
  static OUT_OF_LINE Affine<F> affine(Point a) {
    return a.affine();
  }
};

#define FIELD_PROBE(name, ...) KERNEL(name##_probe, FieldProbe<__VA_ARGS__>)
#define GROUP_PROBE(name, ...) KERNEL(name##_probe, GroupProbe<__VA_ARGS__>)
