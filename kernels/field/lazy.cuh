// Arithmetic that lets values grow to 4p, for the NTT, whose butterflies would otherwise spend as
// many instructions on corrections as on products. Where 4p does not fit, every step is exact.
#pragma once

#include "field/fp.cuh"

template <class F>
struct Lazy {
  using Own = Chains<typename F::Parameters>;
  static constexpr bool kFits = F::Parameters::kProducts >= 3;

  // Below 4p, from a and b below 2p.
  static DEVICE F add(F a, const F& b) {
    if constexpr (kFits) return Own::add_lazy(a.value.limb, a.value.limb, b.value.limb), a;
    return a + b;
  }

  static DEVICE F sub(F a, const F& b) {
    if constexpr (kFits) return Own::sub_lazy(a.value.limb, a.value.limb, b.value.limb), a;
    return a - b;
  }

  // Below 2p, from an exact factor and b below 4p. The exact product takes the same operands.
  static DEVICE F mul(const F& exact, F b) {
    if constexpr (kFits) return Own::mul_lazy(b.value.limb, exact.value.limb, b.value.limb), b;
    return exact * b;
  }

  // Below 2p, from a below 4p.
  static DEVICE F halve_range(F a) {
    if constexpr (kFits) Own::below_2p(a.value.limb, a.value.limb);
    return a;
  }

  // Below p, from a below 2p.
  static DEVICE F exact(F a) {
    if constexpr (kFits) Own::below_p(a.value.limb, a.value.limb);
    return a;
  }
};
