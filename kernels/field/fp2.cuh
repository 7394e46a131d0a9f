// The quadratic extension F[u] with u² = NonResidue, across two threads: the even one holds c0 and
// the odd one c1, each below p. A point on G2 then takes the registers of one on G1.
//
// Both threads of a pair must make the same calls. Every test gives both the same answer.
#pragma once

#include "field/called.cuh"

template <class F, int NonResidue>
struct Fp2 {
  static constexpr int kLanes = 2;

  struct Stored {
    F c[2];
  };

  F own;

  static DEVICE bool odd() { return threadIdx.x % 2; }

  using Part = F;
  DEVICE Part part() const { return own; }
  static DEVICE Fp2 from_part(const Part& part) { return {part}; }
  static DEVICE const Part& part_of(const Stored& stored) { return stored.c[odd()]; }
  static DEVICE bool all(bool condition) { return condition & from_partner(uint32_t{condition}); }

  static DEVICE Fp2 load(const Stored& from) { return {from.c[odd()]}; }
  DEVICE void store(Stored& to) const { to.c[odd()] = own; }

  static DEVICE Fp2 zero() { return {}; }
  static DEVICE Fp2 one() { return {select(odd(), F::zero(), F::one())}; }

  DEVICE bool is_zero() const { return all(own.is_zero()); }

  // That of c0, or of c1 where c0 is zero, which is RFC 9380's sign.
  DEVICE bool is_odd() const { return first_unless_zero(!odd(), own.is_odd()); }

  // That of c1, or of c0 where c1 is zero, as in gnark-crypto's compressed points.
  DEVICE bool is_above_half() const { return first_unless_zero(odd(), own.is_above_half()); }

  friend DEVICE Fp2 operator>>(const Fp2& a, uint32_t bits) { return {a.own >> bits}; }
  friend DEVICE Fp2 half(const Fp2& a) { return {half(a.own)}; }

  friend DEVICE Fp2 operator+(const Fp2& a, const Fp2& b) { return {a.own + b.own}; }
  friend DEVICE Fp2 operator-(const Fp2& a, const Fp2& b) { return {a.own - b.own}; }
  friend DEVICE Fp2 operator-(const Fp2& a) { return {-a.own}; }

  friend DEVICE Fp2 select(bool condition, const Fp2& a, const Fp2& b) { return {select(condition, a.own, b.own)}; }

  friend DEVICE Fp2 operator*(const Fp2& a, const Fp2& b) {
    if constexpr (kCalls) {
      return call_mul(a, b);
    } else {
      const Share s(a, b);
      return {dot(a.own, s.b0, s.across, s.b1)};
    }
  }

  friend DEVICE Fp2 dot(const Fp2& a, const Fp2& b, const Fp2& c, const Fp2& d) {
    if constexpr (kCalls) {
      return a * b + c * d;
    } else {
      const Share s(a, b), t(c, d);
      return {dot(a.own, s.b0, s.across, s.b1, c.own, t.b0, t.across, t.b1)};
    }
  }

  // For u² = -1, one product each: (c0 + c1)(c0 - c1) and 2·c1·c0.
  friend DEVICE Fp2 square(const Fp2& a) {
    if constexpr (NonResidue != -1) {
      return a * a;
    } else if constexpr (kCalls) {
      return call_square(a);
    } else {
      const F other = from_partner(a.own);
      return {(a.own + select(odd(), a.own, other)) * select(odd(), other, a.own - other)};
    }
  }

  // The conjugate over the norm.
  friend DEVICE Fp2 inverse(const Fp2& a) {
    const F squared = square(a.own), part = select(odd(), times<-NonResidue>(squared), squared);
    return {select(odd(), -a.own, a.own) * inverse(part + from_partner(part))};
  }

  // A square root if a has one. Its c0 squares to one of (c0 ± √norm)/2, and each thread tries one.
  friend DEVICE Fp2 root(const Fp2& a) {
    const F other = from_partner(a.own), c0 = select(odd(), other, a.own), c1 = select(odd(), a.own, other);
    F norm = root(square(c0) - times<NonResidue>(square(c1)));
    negate_if(odd(), norm);
    F candidate = half(c0 + norm);
    // With no c1, the root is √c0 or u·√(c0/u²).
    if (c1.is_zero()) candidate = select(odd(), c0 * inverse(times<NonResidue>(F::one())), c0);
    const F mine = root(candidate);
    const bool found = (square(mine) - candidate).is_zero();
    const F x0 = select(found, mine, from_partner(mine));
    if (c1.is_zero()) return {select(found, mine, F::zero())};
    return {select(odd(), c1 * inverse(twice(x0)), x0)};
  }

 private:
  // Where F's products are called, a whole product of Fp2 is. Its shuffles would otherwise be most of a kernel's code.
  static constexpr bool kCalls = kIsCalled<typename F::Parameters>;

  DEVICE auto inlined() const { return Fp2<Fp<typename F::Parameters::Inlined>, NonResidue>{{own.value}}; }
  static OUT_OF_LINE Fp2 call_mul(Fp2 a, Fp2 b) { return {{(a.inlined() * b.inlined()).own.value}}; }
  static OUT_OF_LINE Fp2 call_square(Fp2 a) { return {{square(a.inlined()).own.value}}; }

  // A property of the coordinate that comes first, or of the other where that one is zero.
  DEVICE bool first_unless_zero(bool comes_first, bool property) const {
    const uint32_t mine = property | own.is_zero() << 1, other = from_partner(mine);
    const uint32_t first = comes_first ? mine : other, second = comes_first ? other : mine;
    return (first & 2 ? second : first) & 1;
  }

  // This thread's coordinate of a·b is a.own·b0 + across·b1.
  struct Share {
    F across, b0, b1;

    DEVICE Share(const Fp2& a, const Fp2& b) : across(from_partner(select(odd(), times<NonResidue>(a.own), a.own))) {
      const F other = from_partner(b.own);
      b0 = select(odd(), other, b.own);
      b1 = select(odd(), b.own, other);
    }
  };
};
