// Reads points as gnark-crypto writes them, and checks them. A thread owns one point.
//
// In a file each number is big-endian and plain, an Fp2 element has c1 first, and the top bits of a
// point's first byte are flags: three where the modulus leaves room, and two otherwise.
#pragma once

#include "curve/xyzz.cuh"

// As in package internal/curve.
enum Encoding : uint32_t { kInMemory, kRaw, kCompressed };
enum Fault : uint32_t { kMalformed, kOffCurve, kOutsideSubgroup, kSound };

template <class Point>
struct DecodePoints : AddsPoints<Point> {
  using F = typename Point::Field;
  using Part = typename F::Part;
  using P = typename Part::Parameters;

  struct Context {
    typename Affine<F>::Stored generator;  // It gives the curve's b.
    uint32_t order[16];
    uint32_t first_fault;  // Lowered to 4·index + fault.
  };

  typename Affine<F>::Stored* points;  // The input too, where that is kInMemory.
  const uint32_t* encoded;
  Context* context;
  uint32_t count;
  Encoding encoding;
  uint32_t order_bits;  // 0 skips the subgroup.
  bool check;

  DEVICE void run() const {
    const uint32_t i = Point::owner();
    if (i >= count) return;
    Affine<F> a = {};
    Fault fault = encoding == kInMemory ? load(i, a) : parse(i, a);
    if (fault == kSound && check && !a.is_infinity()) fault = examine(a);
    if (fault != kSound) atomicMin(&context->first_fault, 4 * i + fault);
    a.store(points[i]);
  }

 private:
  static constexpr uint32_t kFlagBits = 32 * P::kLimbs - P::kBits < 3 ? 2 : 3;
  static constexpr uint32_t kSmaller = 1 << (kFlagBits - 1), kLarger = kSmaller + 1;
  static constexpr uint32_t kCompressedInfinity = kFlagBits == 2 ? 1 : 6, kRawInfinity = kFlagBits == 2 ? 4 : 2;

  static DEVICE bool is_reduced(const F& x) { return F::all(P::modulus() > x.part().value); }

  DEVICE Fault load(uint32_t i, Affine<F>& a) const {
    a = Affine<F>::load(points[i]);
    return is_reduced(a.x) & is_reduced(a.y) ? kSound : kMalformed;
  }

  // Not yet in Montgomery form.
  static DEVICE F coordinate(const uint32_t* words, bool has_flags) {
    const uint32_t place = F::kLanes - 1 - threadIdx.x % F::kLanes;
    Part x;
#pragma unroll
    for (int k = 0; k < P::kLimbs; k++)
      x.value.limb[k] = __byte_perm(words[(place + 1) * P::kLimbs - 1 - k], 0, 0x0123);
    if (has_flags && place == 0) x.value.limb[P::kLimbs - 1] &= ~0u >> kFlagBits;
    return F::from_part(x);
  }

  DEVICE Fault parse(uint32_t i, Affine<F>& a) const {
    constexpr uint32_t kWords = P::kLimbs * F::kLanes;
    const bool raw = encoding == kRaw;
    const uint32_t* words = encoded + size_t{i} * (raw ? 2 * kWords : kWords);
    const uint32_t flags = (words[0] & 0xff) >> (8 - kFlagBits);
    a = {coordinate(words, true), raw ? coordinate(words + kWords, false) : F::zero()};
    if (flags == (raw ? kRawInfinity : kCompressedInfinity)) return a.is_infinity() ? kSound : kMalformed;
    if (raw ? flags != 0 : flags != kSmaller && flags != kLarger) return kMalformed;
    if (!is_reduced(a.x) || !is_reduced(a.y)) return kMalformed;
    const Part radix = {P::r_squared()};
    a = {F::from_part(a.x.part() * radix), F::from_part(a.y.part() * radix)};
    if (raw) return kSound;

    const F yy = square_of_y(a.x);
    a.y = root(yy);
    negate_if(a.y.is_above_half() != (flags == kLarger), a.y);
    return (square(a.y) - yy).is_zero() ? kSound : kOffCurve;
  }

  DEVICE F square_of_y(const F& x) const {
    const Affine<F> g = Affine<F>::load(context->generator);
    return dot(square(x), x, square(g.x), -g.x) + square(g.y);
  }

  // Multiplies by the subgroup's order, which holds on any curve and rests on no endomorphism.
  DEVICE Fault examine(const Affine<F>& a) const {
    if (!(square(a.y) - square_of_y(a.x)).is_zero()) return kOffCurve;
    Jacobian<F> multiple = {};
#pragma unroll 1
    for (uint32_t bit = order_bits; bit-- > 0;) {
      multiple = multiple.doubled();
      if (context->order[bit / 32] >> bit % 32 & 1) multiple += a;
    }
    return multiple.is_infinity() ? kSound : kOutsideSubgroup;
  }
};
