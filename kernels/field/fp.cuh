// Prime fields in Montgomery form, with gnark-crypto's memory layout. Every value is below p.
#pragma once

#include "platform.cuh"

// An unsigned integer, least significant limb first.
template <int N>
struct alignas(16) Integer {
  uint32_t limb[N];

  DEVICE bool is_zero() const {
    uint32_t bits = 0;
#pragma unroll
    for (int i = 0; i < N; i++) bits |= limb[i];
    return bits == 0;
  }

  DEVICE bool operator>(const Integer& other) const {
    bool greater = false;
#pragma unroll
    for (int i = 0; i < N; i++) greater = limb[i] == other.limb[i] ? greater : limb[i] > other.limb[i];
    return greater;
  }

  // Removes and returns the lowest 1 to 31 bits. Shifting avoids indexing registers at run time.
  DEVICE uint32_t take(uint32_t bits) {
    const uint32_t low = limb[0] & ((1u << bits) - 1);
#pragma unroll
    for (int i = 0; i < N - 1; i++) limb[i] = __funnelshift_r(limb[i], limb[i + 1], bits);
    limb[N - 1] >>= bits;
    return low;
  }
};

template <class P>
struct Fp {
  using Parameters = P;
  // The number of threads that share an element, and its form in memory. Fp2 differs in both.
  static constexpr int kLanes = 1;
  using Stored = Fp;

  Integer<P::kLimbs> value;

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
};

// a^(p - 2), which takes 0 to 0.
template <class P>
OUT_OF_LINE Fp<P> inverse(Fp<P> a) {
  Fp<P> result = Fp<P>::one();
  auto exponent = P::modulus_minus_two();
#pragma unroll 1
  for (int i = 0; i < P::kBits; i++) {
    if (exponent.take(1)) result = result * a;
    a = square(a);
  }
  return result;
}

template <class F>
DEVICE F twice(const F& a) {
  return a + a;
}

// a·K for a small constant, by additions.
template <int K, class F>
DEVICE F times(const F& a) {
  if constexpr (K < 0) {
    return -times<-K>(a);
  } else if constexpr (K == 0) {
    return F::zero();
  } else if constexpr (K == 1) {
    return a;
  } else if constexpr (K % 2 == 0) {
    return twice(times<K / 2>(a));
  } else {
    return times<K - 1>(a) + a;
  }
}
