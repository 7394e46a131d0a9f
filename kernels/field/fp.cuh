// Part fields in Montgomery form, with gnark-crypto's memory layout. Every value is below p.
#pragma once

#include "field/derived.cuh"
#include "field/integer.cuh"
#include "field/inverse.cuh"

template <class P>
struct Fp {
  using Parameters = P;
  // The number of threads that share an element, and its form in memory. Fp2 differs in both.
  static constexpr int kLanes = 1;
  using Stored = Fp;

  Integer<P::kLimbs> value;

  // What one thread holds of an element, and whether a condition holds in all of its threads.
  using Part = Fp;
  DEVICE Part part() const { return *this; }
  static DEVICE Fp from_part(const Part& part) { return part; }
  static DEVICE const Part& part_of(const Stored& stored) { return stored; }
  static DEVICE bool all(bool condition) { return condition; }

  static DEVICE Fp load(const Stored& from) { return from; }
  DEVICE void store(Stored& to) const { to = *this; }

  static DEVICE Fp zero() { return {}; }
  static DEVICE Fp one() { return {P::one()}; }

  DEVICE bool is_zero() const { return value.is_zero(); }

  friend DEVICE Fp operator+(const Fp& a, const Fp& b) {
    Fp z;
    Chains<P>::add(z.value.limb, a.value.limb, b.value.limb);
    return z;
  }

  friend DEVICE Fp operator-(const Fp& a, const Fp& b) {
    Fp z;
    Chains<P>::sub(z.value.limb, a.value.limb, b.value.limb);
    return z;
  }

  friend DEVICE Fp operator-(const Fp& a) { return zero() - a; }

  friend DEVICE Fp operator*(const Fp& a, const Fp& b) {
    Fp z;
    Chains<P>::mul(z.value.limb, a.value.limb, b.value.limb);
    return z;
  }

  friend DEVICE Fp square(const Fp& a) {
    if constexpr (P::kProducts >= 2) {
      Fp z;
      Chains<P>::square(z.value.limb, a.value.limb);
      return z;
    } else {
      return a * a;
    }
  }

  // a·b + c·d, with one reduction where the modulus leaves room.
  friend DEVICE Fp dot(const Fp& a, const Fp& b, const Fp& c, const Fp& d) {
    if constexpr (P::kProducts >= 2) {
      Fp z;
      Chains<P>::dot(z.value.limb, a.value.limb, b.value.limb, c.value.limb, d.value.limb);
      return z;
    } else {
      return a * b + c * d;
    }
  }

  friend DEVICE Fp dot(const Fp& a, const Fp& b, const Fp& c, const Fp& d, const Fp& e, const Fp& f, const Fp& g,
                       const Fp& h) {
    if constexpr (P::kProducts >= 4) {
      Fp z;
      Chains<P>::dot4(z.value.limb, a.value.limb, b.value.limb, c.value.limb, d.value.limb, e.value.limb, f.value.limb,
                      g.value.limb, h.value.limb);
      return z;
    } else {
      return dot(a, b, c, d) + dot(e, f, g, h);
    }
  }

  // With no branch.
  friend DEVICE Fp select(bool condition, const Fp& a, const Fp& b) {
    Fp z;
#pragma unroll
    for (int i = 0; i < P::kLimbs; i++) z.value.limb[i] = condition ? a.value.limb[i] : b.value.limb[i];
    return z;
  }

  // The same element out of Montgomery form. Additions and negation still apply to it.
  DEVICE Fp plain() const { return *this * Fp{{{1}}}; }

  // These three concern the integer that the element stands for. Its limbs have their own, in value.
  DEVICE bool is_odd() const { return plain().value.is_odd(); }
  DEVICE bool is_above_half() const { return plain().value > P::half_modulus(); }
  friend DEVICE Fp operator>>(const Fp& a, uint32_t bits) { return Fp{a.plain().value >> bits} * Fp{P::r_squared()}; }

  // The bit that falls out is worth 1/2, which is -(p - 1)/2.
  friend DEVICE Fp half(const Fp& a) {
    Fp z = {a.value >> 1};
    sub_if(a.value.is_odd(), z, Fp{P::half_modulus()});
    return z;
  }
};

template <class P>
OUT_OF_LINE Fp<P> power(Fp<P> a, Integer<P::kLimbs> exponent) {
  Fp<P> result = Fp<P>::one();
#pragma unroll 1
  while (!exponent.is_zero()) {
    if (exponent.take(1)) result = result * a;
    a = square(a);
  }
  return result;
}

// Takes 0 to 0.
template <class P>
OUT_OF_LINE Fp<P> inverse(Fp<P> a) {
  bool negated;
  a.value = invert_up_to_sign<P>(a.value, negated);
  negate_if(negated, a);
  return a;
}

// A square root if a has one, which the caller finds out by squaring. This is Tonelli and Shanks's
// method for p - 1 = t·2^s: x² = a·error throughout, and each round halves the error's possible order.
template <class P>
OUT_OF_LINE Fp<P> root(Fp<P> a) {
  const Fp<P> w = power(a, P::half_odd_part());
  Fp<P> x = a * w, error = x * w, unit = {P::root_of_unity()};
#pragma unroll 1
  for (int order = P::kTwoAdicity; order > 1; order--) {
    const bool too_high = !(square(error, order - 2) - Fp<P>::one()).is_zero();
    copy_if(too_high, x, x * unit);
    unit = square(unit);
    copy_if(too_high, error, error * unit);
  }
  return x;
}
