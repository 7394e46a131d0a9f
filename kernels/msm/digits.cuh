// The first stage of an MSM: scalars become signed digits.
#pragma once

#include "field/fp.cuh"

// Marks a digit, or a reference to a point, as negative.
constexpr uint32_t kNegative = 1u << 31;

// A thread owns one scalar, and writes digits[(member·windows + window)·count + i]: a magnitude of at most
// 2^(width - 1), and kNegative. A scalar above r/2 is taken as minus its negation, so that small
// negatives have as few digits as small positives, and the top window never carries. That holds only
// for points of order r: for others may_negate is false, and the windows have room for one more bit.
template <class Scalar>
struct SignedDigits {
  static constexpr int kThreads = 256, kBlocks = 4;

  uint32_t* digits;
  const Scalar* scalars;
  const uint32_t* selection;  // May be null.
  const uint32_t* classes;    // May be null. A scalar that has a class is summed with it, and counts as zero here.
  uint32_t count, width, windows;
  uint32_t batch, member_stride;  // Each member of a batch has its own scalars, so far apart.
  bool may_negate;

  DEVICE void run() const {
    const uint32_t member = thread_index() / count, i = thread_index() % count;
    if (member >= batch) return;
    const Scalar* own = scalars + size_t{member} * member_stride;
    const bool merged = classes && classes[i] != 0;
    const Scalar scalar = merged ? Scalar::zero() : Scalar(own[selection ? selection[i] : i]).plain();
    const bool negated = may_negate && scalar.value > Scalar::Parameters::half_modulus();
    auto rest = (negated ? -scalar : scalar).value;
    bool carry = false;
    for (uint32_t window = 0; window < windows; window++) {
      const uint32_t digit = rest.take(width) + carry;
      carry = digit > 1u << (width - 1);
      digits[(member * windows + window) * count + i] =
          (carry ? (1u << width) - digit : digit) | (carry != negated ? kNegative : 0);
    }
  }
};
