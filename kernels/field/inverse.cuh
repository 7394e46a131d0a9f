// Modular inversion by divsteps (Bernstein and Yang, "Fast constant-time gcd computation and modular
// inversion"). It is mostly shifts and additions, and so leaves the multiplier to other warps.
//
// A divstep takes (δ, f, g) with f odd to (1 - δ, g, (g - f)/2) if δ > 0 and g is odd, and otherwise to
// (1 + δ, f, (g + (g mod 2)·f)/2). From (1/2, p, x), g reaches 0 after about 2.1 steps for each bit of p, and f is then
// ±1. Thirty steps depend only on the low 30 bits, so they are taken on words, and applied to the numbers as one
// matrix.
#pragma once

#include "field/integer.cuh"

constexpr int kDivsteps = 30;
constexpr int32_t kDigitMask = (1 << kDivsteps) - 1;

// The effect of thirty steps: 2^30·(f, g) becomes (ff·f + fg·g, gf·f + gg·g). Each row's magnitudes add up to at most
// 2^30.
struct Transition {
  int32_t ff, fg, gf, gg;
};

// excess is δ - 1/2. The matrix of ten steps is small enough for each row to share a word, as f + 2^16·g.
DEVICE Transition divsteps(int32_t& excess, uint32_t f, uint32_t g) {
  constexpr int kRun = 10;
  Transition t = {1, 0, 0, 1};
#pragma unroll 1
  for (int run = 0; run < kDivsteps / kRun; run++) {
    uint32_t f_row = 1, g_row = 1 << 16;
#pragma unroll
    for (int step = 0; step < kRun; step++) {
      const bool odd = g & 1, swaps = odd && excess >= 0;
      const uint32_t addend = swaps ? -f : f, addend_row = swaps ? -f_row : f_row;
      f = swaps ? g : f, f_row = swaps ? g_row : f_row;
      if (odd) g += addend, g_row += addend_row;
      excess = swaps ? -excess : excess + 1;
      g >>= 1, f_row <<= 1;
    }
    const int32_t ff = int16_t(f_row), fg = int32_t(f_row - ff) >> 16;
    const int32_t gf = int16_t(g_row), gg = int32_t(g_row - gf) >> 16;
    t = {ff * t.ff + fg * t.gf, ff * t.fg + fg * t.gg, gf * t.ff + gg * t.gf, gf * t.fg + gg * t.gg};
  }
  return t;
}

// A signed number with room for an Integer<N>, in digits of 30 bits. The last digit has the sign.
template <int N>
struct Radix30 {
  static constexpr int kDigits = 32 * N / kDivsteps + 1;

  int32_t digit[kDigits];

  static DEVICE Radix30 from(const Integer<N>& a) {
    Radix30 z;
#pragma unroll
    for (int i = 0; i < kDigits; i++) {
      const int limb = i * kDivsteps / 32;
      z.digit[i] = __funnelshift_r(a.limb[limb], limb + 1 < N ? a.limb[limb + 1] : 0, i * kDivsteps % 32) & kDigitMask;
    }
    return z;
  }

  // It must not be negative.
  DEVICE Integer<N> integer() const {
    Integer<N> z;
#pragma unroll
    for (int i = 0; i < N; i++) {
      const int first = 32 * i / kDivsteps, shift = 32 * i % kDivsteps;
      z.limb[i] = uint32_t(digit[first]) >> shift | uint32_t(digit[first + 1]) << (kDivsteps - shift);
    }
    return z;
  }

  // All ones or all zeros.
  DEVICE int32_t sign() const { return digit[kDigits - 1] >> 31; }

  DEVICE bool is_zero() const {
    int32_t bits = 0;
#pragma unroll
    for (int i = 0; i < kDigits; i++) bits |= digit[i];
    return bits == 0;
  }

  DEVICE void add_if_negative(const Radix30& b) {
    const int32_t mask = sign();
    int32_t carry = 0;
#pragma unroll
    for (int i = 0; i < kDigits; i++, carry >>= kDivsteps) {
      carry += digit[i] + (b.digit[i] & mask);
      digit[i] = i + 1 < kDigits ? carry & kDigitMask : carry;
    }
  }

  // Takes (a, b) to (t·(a, b) + (a_times, b_times)·p) / 2^30, which must be exact.
  friend DEVICE void transform(const Transition& t, Radix30& a, Radix30& b, const Radix30& p, int32_t a_times,
                               int32_t b_times) {
    int64_t first = 0, second = 0;
#pragma unroll
    for (int i = 0; i < kDigits; i++, first >>= kDivsteps, second >>= kDivsteps) {
      first += int64_t{t.ff} * a.digit[i] + int64_t{t.fg} * b.digit[i] + int64_t{a_times} * p.digit[i];
      second += int64_t{t.gf} * a.digit[i] + int64_t{t.gg} * b.digit[i] + int64_t{b_times} * p.digit[i];
      if (i > 0) a.digit[i - 1] = first & kDigitMask, b.digit[i - 1] = second & kDigitMask;
    }
    a.digit[kDigits - 1] = first, b.digit[kDigits - 1] = second;
  }
};

// Returns ±R²/x modulo p, which for x in Montgomery form is its inverse's, or 0 for 0.
// Throughout, d·x = f·R² and e·x = g·R² modulo p, and both d and e lie between -2p and p.
template <class P>
DEVICE Integer<P::kLimbs> invert_up_to_sign(const Integer<P::kLimbs>& x, bool& negated) {
  using Number = Radix30<P::kLimbs>;
  const Number p = Number::from(P::modulus());
  Number f = p, g = Number::from(x), d = {}, e = Number::from(P::r_squared());

  // The multiple of p that counts a negative d or e as p more, less what makes the row's sum divisible by 2^30.
  const auto multiple = [&](int32_t of_d, int32_t of_e) {
    const uint32_t low = uint32_t(of_d) * d.digit[0] + uint32_t(of_e) * e.digit[0];
    const int32_t lift = (of_d & d.sign()) + (of_e & e.sign());
    return lift - int32_t((lift - low * uint32_t(P::kNegatedInverse)) & kDigitMask);
  };
#pragma unroll 1
  for (int32_t excess = 0; !g.is_zero();) {
    const Transition t = divsteps(excess, f.digit[0], g.digit[0]);
    transform(t, f, g, p, 0, 0);
    transform(t, d, e, p, multiple(t.ff, t.fg), multiple(t.gf, t.gg));
  }
  d.add_if_negative(p), d.add_if_negative(p);
  negated = f.sign();
  return d.integer();
}
