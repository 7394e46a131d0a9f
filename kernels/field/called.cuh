// Fp<Called<P>> is Fp<P> with each product a call, where Fp<P> inlines it. A product's code grows
// with the square of the limbs, and wide ones would crowd both the image and the instruction cache.
#pragma once

#include "field/fp.cuh"

template <class P>
struct Called : P {
  using Inlined = P;
  static constexpr int kProducts = P::kProducts < 2 ? P::kProducts : 2;
};

template <class P>
struct Chains<Called<P>> : Chains<P> {
  using F = Fp<P>;

  static DEVICE void mul(uint32_t* z, const uint32_t* a, const uint32_t* b) { put(z, call_mul(get(a), get(b))); }
  static DEVICE void square(uint32_t* z, const uint32_t* a) { put(z, call_square(get(a))); }

  static DEVICE void dot(uint32_t* z, const uint32_t* a, const uint32_t* b, const uint32_t* c, const uint32_t* d) {
    put(z, call_dot(get(a), get(b), get(c), get(d)));
  }

 private:
  static OUT_OF_LINE F call_mul(F a, F b) { return a * b; }

  static OUT_OF_LINE F call_square(F a) { return Chains<P>::square(a.value.limb, a.value.limb), a; }

  static OUT_OF_LINE F call_dot(F a, F b, F c, F d) {
    return Chains<P>::dot(a.value.limb, a.value.limb, b.value.limb, c.value.limb, d.value.limb), a;
  }

  static DEVICE F get(const uint32_t* limbs) {
    F a;
#pragma unroll
    for (int i = 0; i < P::kLimbs; i++) a.value.limb[i] = limbs[i];
    return a;
  }

  static DEVICE void put(uint32_t* limbs, const F& a) {
#pragma unroll
    for (int i = 0; i < P::kLimbs; i++) limbs[i] = a.value.limb[i];
  }
};

template <class P>
constexpr bool kIsCalled = false;

template <class P>
constexpr bool kIsCalled<Called<P>> = true;

// The assembler shares a kernel's moves and carries between the adder and the multiplier, by counting the kernel's
// instructions. A product that is called counts only once, so it takes the multiplier for idle, and gives it the moves
// around every call. This corrects the count, which makes an MSM 3 to 6% faster. It takes any pointer but null.
template <class F>
DEVICE void keep_moves_off_multiplier(const void* address) {
  constexpr int kEnough =
      sizeof(typename F::Stored) < 64 ? 2500 : 5000;  // No IMAD.MOV is then left in the machine code.
  if constexpr (kIsCalled<typename F::Part::Parameters>) unused_multiplications<kEnough>(address);
}
