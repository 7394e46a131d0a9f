// Plain C++ in place of the PTX carry chains, on 64-bit words. The chains themselves are run by the
// interpreter in the tests of kernels/internal/ptx, and on a card.
#pragma once

#include <stdint.h>
#include <string.h>

template <class P>
class Chains {
  static constexpr int N = P::kLimbs / 2;
  using Wide = unsigned __int128;

  struct Words {
    uint64_t at[N];
    explicit Words(const uint32_t* limbs) { memcpy(at, limbs, sizeof at); }
  };

  // Adds b, or its two's complement, to a, and returns the carry.
  static bool ripple(Words& a, const Words& b, bool subtract) {
    Wide carry = subtract;
    for (int i = 0; i < N; i++, carry >>= 64) {
      a.at[i] = carry += Wide{a.at[i]} + (subtract ? ~b.at[i] : b.at[i]);
    }
    return carry;
  }

  static Words twice_modulus() {
    Words sum(P::modulus().limb);
    ripple(sum, Words(P::modulus().limb), false);
    return sum;
  }

  static void store_below(uint32_t* z, const Words& x, const Words& bound) {
    Words less = x;
    memcpy(z, ripple(less, bound, true) ? less.at : x.at, sizeof x);
  }

  // Adds k·x to the N + 1 words at sum.
  static void add_row(uint64_t* sum, const Words& x, uint64_t k) {
    Wide carry = 0;
#pragma GCC unroll 12
    for (int j = 0; j < N; j++, carry >>= 64) sum[j] = carry += Wide{x.at[j]} * k + sum[j];
    sum[N] += carry;
  }

 public:
  static void below_p(uint32_t* z, const uint32_t* a) { store_below(z, Words(a), Words(P::modulus().limb)); }
  static void below_2p(uint32_t* z, const uint32_t* a) { store_below(z, Words(a), twice_modulus()); }

  static void add_lazy(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    Words sum(a);
    ripple(sum, Words(b), false);
    memcpy(z, sum.at, sizeof sum);
  }

  static void sub_lazy(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    Words difference(a);
    ripple(difference, Words(b), true);
    ripple(difference, twice_modulus(), false);
    memcpy(z, difference.at, sizeof difference);
  }

  static void add(uint32_t* z, const uint32_t* a, const uint32_t* b) { add_lazy(z, a, b), below_p(z, z); }

  static void sub(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    Words difference(a);
    if (!ripple(difference, Words(b), true)) ripple(difference, Words(P::modulus().limb), false);
    memcpy(z, difference.at, sizeof difference);
  }

  __attribute__((noinline)) static void mul_lazy(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    const Words x(a), y(b), modulus(P::modulus().limb);
    uint64_t sum[2 * N] = {};
#pragma GCC unroll 12
    for (int i = 0; i < N; i++) {
      add_row(sum + i, x, y.at[i]);
      add_row(sum + i, modulus, sum[i] * P::kNegatedInverse);
    }
    memcpy(z, sum + N, sizeof x);
  }

  static void mul(uint32_t* z, const uint32_t* a, const uint32_t* b) { mul_lazy(z, a, b), below_p(z, z); }
  static void square(uint32_t* z, const uint32_t* a) { mul(z, a, a); }

  static void dot(uint32_t* z, const uint32_t* a, const uint32_t* b, const uint32_t* c, const uint32_t* d) {
    uint32_t left[2 * N], right[2 * N];
    mul(left, a, b);
    mul(right, c, d);
    add(z, left, right);
  }

  static void dot4(uint32_t* z, const uint32_t* a, const uint32_t* b, const uint32_t* c, const uint32_t* d,
                   const uint32_t* e, const uint32_t* f, const uint32_t* g, const uint32_t* h) {
    uint32_t left[2 * N], right[2 * N];
    dot(left, a, b, c, d);
    dot(right, e, f, g, h);
    add(z, left, right);
  }
};
