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

  static void store_below_modulus(uint32_t* z, const Words& x) {
    Words less = x;
    memcpy(z, ripple(less, Words(P::modulus().limb), true) ? less.at : x.at, sizeof x);
  }

  // Adds k·x to the N + 1 words at sum.
  static void add_row(uint64_t* sum, const Words& x, uint64_t k) {
    Wide carry = 0;
#pragma GCC unroll 12
    for (int j = 0; j < N; j++, carry >>= 64) sum[j] = carry += Wide{x.at[j]} * k + sum[j];
    sum[N] += carry;
  }

 public:
  static void add(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    Words sum(a);
    ripple(sum, Words(b), false);
    store_below_modulus(z, sum);
  }

  static void sub(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    Words difference(a);
    if (!ripple(difference, Words(b), true)) ripple(difference, Words(P::modulus().limb), false);
    memcpy(z, difference.at, sizeof difference);
  }

  __attribute__((noinline)) static void mul(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    const Words x(a), y(b), modulus(P::modulus().limb);
    uint64_t sum[2 * N] = {};
#pragma GCC unroll 12
    for (int i = 0; i < N; i++) {
      add_row(sum + i, x, y.at[i]);
      add_row(sum + i, modulus, sum[i] * P::kNegatedInverse);
    }
    store_below_modulus(z, Words(reinterpret_cast<uint32_t*>(sum + N)));
  }

  static void square(uint32_t* z, const uint32_t* a) { mul(z, a, a); }

  static void dot(uint32_t* z, const uint32_t* a, const uint32_t* b, const uint32_t* c, const uint32_t* d) {
    uint32_t left[2 * N], right[2 * N];
    mul(left, a, b);
    mul(right, c, d);
    add(z, left, right);
  }
};
