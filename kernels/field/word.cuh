// Arithmetic for a modulus of one machine word, which needs no carry chain. Values are below p.
//
// With m = low/p modulo the word, the low words of a product and of m·p are equal. The Montgomery
// product is then the difference of their high words, which cannot overflow even with no spare bit.
#pragma once

#include "platform.cuh"

// For p below 2^31. Of a value and its correction by p, the one that wrapped around is the greater.
template <class P>
struct Word32 {
  static DEVICE void add(uint32_t* z, const uint32_t* a, const uint32_t* b) { *z = min(*a + *b, *a + *b - p()); }
  static DEVICE void sub(uint32_t* z, const uint32_t* a, const uint32_t* b) { *z = min(*a - *b, *a - *b + p()); }

  static DEVICE void mul(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    const uint64_t product = uint64_t{*a} * *b;
    const uint32_t m = uint32_t(product) * uint32_t(0 - P::kNegatedInverse);
    const uint32_t high = product >> 32, excess = uint64_t{m} * p() >> 32;
    sub(z, &high, &excess);
  }

 private:
  static_assert(P::kBits < 32);
  static DEVICE uint32_t p() { return P::modulus().limb[0]; }
};

// For p = 2^64 - 2^32 + 1, whose inverse is 2^32 + 1, so that reducing takes no product.
template <class P>
struct Word64 {
  static DEVICE void add(uint32_t* z, const uint32_t* a, const uint32_t* b) { subtract(z, word(a), kP - word(b)); }
  static DEVICE void sub(uint32_t* z, const uint32_t* a, const uint32_t* b) { subtract(z, word(a), word(b)); }

  static DEVICE void mul(uint32_t* z, const uint32_t* a, const uint32_t* b) {
    const unsigned __int128 product = static_cast<unsigned __int128>(word(a)) * word(b);
    const uint64_t low = product, m = low + (low << 32);
    subtract(z, product >> 64, m - (m >> 32) - (m < low));
  }

 private:
  static constexpr uint64_t kP = 0xffffffff00000001;
  static_assert(kP * P::kNegatedInverse + 1 == 0, "no other 64-bit modulus is supported");

  static DEVICE uint64_t word(const uint32_t* limbs) { return uint64_t{limbs[1]} << 32 | limbs[0]; }

  static DEVICE void subtract(uint32_t* z, uint64_t a, uint64_t b) {
    uint32_t borrow;
    uint64_t difference = wrapping_sub(a, b, borrow);
    difference -= borrow;  // 2^32 - 1 is 2^64 - p.
    z[0] = difference, z[1] = difference >> 32;
  }
};
