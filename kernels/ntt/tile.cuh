// A block's elements in shared memory, laid out so that no step of a pass has bank conflicts.
#pragma once

#include "field/fp.cuh"

// Elements are addressed by slot. The slot of i ^ j is slot(i) ^ slot(j).
template <class F, bool Narrow = sizeof(F) < sizeof(uint4)>
struct Tile {
  static constexpr int kPlanes = sizeof(F) / sizeof(uint4);

  // Sixteen bytes of each element per plane, so that a quarter warp's access spans all banks.
  uint4 planes[kPlanes][1 << F::Parameters::kTileBits];

  // Whichever two bits a step takes, eight neighbouring threads then reach eight different columns.
  static DEVICE uint32_t slot(uint32_t i) { return i ^ (i >> 3 & 1) * 3 ^ (i >> 4 & 1) * 6; }

  DEVICE F load(uint32_t slot) const {
    F a;
#pragma unroll
    for (int p = 0; p < kPlanes; p++) {
      const uint4 part = planes[p][slot];
      uint32_t* limb = a.value.limb + 4 * p;
      limb[0] = part.x, limb[1] = part.y, limb[2] = part.z, limb[3] = part.w;
    }
    return a;
  }

  DEVICE void store(uint32_t slot, const F& a) {
#pragma unroll
    for (int p = 0; p < kPlanes; p++) {
      const uint32_t* limb = a.value.limb + 4 * p;
      planes[p][slot] = {limb[0], limb[1], limb[2], limb[3]};
    }
  }
};

template <class F>
struct Tile<F, true> {
  F elements[1 << F::Parameters::kTileBits];

  // Whichever four bits a step takes, a warp then reaches 32 slots that differ in their low five bits.
  static DEVICE uint32_t slot(uint32_t i) { return i ^ (i >> 4 & 31); }

  DEVICE F load(uint32_t slot) const { return elements[slot]; }
  DEVICE void store(uint32_t slot, const F& a) { elements[slot] = a; }
};
