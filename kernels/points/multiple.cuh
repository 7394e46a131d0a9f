// Variable-base multiplication by signed windows. The threads of a warp add at the same bit positions
// whatever their scalars, which a sliding window would not allow.
#pragma once

#include "curve/jacobian.cuh"

// k·p, for p of order r. A scalar above r/2 is taken as minus its negation, and the work stops at
// the highest digit, so ±1 and small scalars of either sign are cheap. The table of p's first
// multiples is on the thread's stack. So are the digits, which are wiped as they are used, since k may be secret.
template <class F, class Scalar>
DEVICE Jacobian<F> multiple(Affine<F> p, const Scalar& k) {
  // The driver reserves the largest stack for every thread of the card, so the widest field has a smaller table.
  constexpr int kWidth = sizeof(F) <= 48 ? 4 : 3, kEntries = 1 << (kWidth - 1);
  const Scalar plain = k.plain();
  const bool negated = plain.value > Scalar::Parameters::half_modulus();
  negate_if(negated, p.y);

  volatile int8_t digits[Scalar::Parameters::kBits / kWidth + 1];
  int windows = 0;
  uint32_t largest = 0;
  auto rest = (negated ? -plain : plain).value;
#pragma unroll 1
  for (bool carry = false; carry || !rest.is_zero();) {
    const int digit = rest.take(kWidth) + carry;
    carry = digit > kEntries;
    digits[windows++] = carry ? digit - 2 * kEntries : digit;
    largest = max(largest, uint32_t(carry ? 2 * kEntries - digit : digit));
  }

  Jacobian<F> table[kEntries], sum = {};
#pragma unroll 1
  for (uint32_t i = 0; i < largest; i++) {
    sum += p;
    table[i] = sum;
  }

  sum = {};
#pragma unroll 1
  while (windows-- > 0) {
    if (const int digit = digits[windows]; digit != 0) {
      digits[windows] = 0;
      Jacobian<F> entry = table[(digit < 0 ? -digit : digit) - 1];
      negate_if(digit < 0, entry.y);
      sum += entry;
    }
#pragma unroll 1
    for (int bit = 0; bit < kWidth && windows > 0; bit++) sum = sum.doubled();
  }
  return sum;
}
