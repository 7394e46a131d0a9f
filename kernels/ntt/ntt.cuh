// One pass of an in-place NTT: the butterflies on index bits [low, low + stages).
//
// A block owns a tile of 2^stages rows of 2^column_bits adjacent elements, and keeps it in shared
// memory between steps. In a step a thread owns four elements and takes them through two stages.
//
// The butterfly on bit b of index i has the twiddle twiddles[i >> (b + 1)], the table being the
// powers of ω in bit-reversed order. So no twist is needed between passes, most warps read a single
// twiddle, and the butterflies at the head of each stage need no product. Evaluation goes from bit
// 0 up with Gentleman-Sande butterflies, and interpolation comes down with Cooley-Tukey's. Until
// the last pass stores them, values are below 2p in the one and below 4p in the other.
#pragma once

#include "field/lazy.cuh"

template <class F>
struct Tile {
  static constexpr int kPlanes = sizeof(F) / sizeof(uint4);

  // Sixteen bytes of each element per plane, so that a quarter warp's access spans all banks.
  uint4 planes[kPlanes][1 << kNttBits];

  // Whichever two bits a step takes, eight neighbouring threads then reach eight different columns.
  static DEVICE uint32_t swizzle(uint32_t i) { return i ^ (i >> 3 & 1) * 3 ^ (i >> 4 & 1) * 6; }

  DEVICE F load(uint32_t i) const {
    F a;
#pragma unroll
    for (int p = 0; p < kPlanes; p++) {
      const uint4 part = planes[p][swizzle(i)];
      uint32_t* limb = a.value.limb + 4 * p;
      limb[0] = part.x, limb[1] = part.y, limb[2] = part.z, limb[3] = part.w;
    }
    return a;
  }

  DEVICE void store(uint32_t i, const F& a) {
#pragma unroll
    for (int p = 0; p < kPlanes; p++) {
      const uint32_t* limb = a.value.limb + 4 * p;
      planes[p][swizzle(i)] = {limb[0], limb[1], limb[2], limb[3]};
    }
  }
};

template <class F, bool Interpolate>
struct NttPass {
  static constexpr int kThreads = 1 << (kNttBits - 2), kBlocks = sizeof(F) <= 32 ? 3 : 2;

  F* data;
  const F* twiddles;
  // Coefficient i is multiplied by tile_scales[i >> kNttBits] and by element_scales[i % 2^kNttBits]
  // as it enters or leaves. Either may be null, and both are unless low is 0.
  const F *tile_scales, *element_scales;
  uint32_t count, is_last, low, stages, column_bits;

  DEVICE void run() const {
    __shared__ Tile<F> tile;
    const uint32_t bits = column_bits + stages, steps = max(1u, (stages + 1) / 2);
#pragma unroll 1
    for (uint32_t step = 0; step < steps; step++) {
      // The step takes bits q and q + 1 of the tile. After an odd number of stages only one is due.
      const uint32_t due = column_bits + 2 * (Interpolate ? steps - 1 - step : step);
      const uint32_t q = min(due, max(bits, 2u) - 2);
      const uint32_t local = (threadIdx.x >> q << (q + 2)) | (threadIdx.x & ((1u << q) - 1));
      const uint32_t first = position(local), near = position(local | 1 << q) - first;
      const uint32_t far = position(local | 2 << q) - first;
      const auto index = [&](int k) { return first + (k & 1) * near + (k >> 1) * far; };

      if (step > 0) __syncthreads();
      if (local >> bits != 0) continue;
      F e[4];
      if (step == 0) {
#pragma unroll
        for (int k = 0; k < 4; k++) e[k] = index(k) < count ? data[index(k)] : F::zero();
        if (!Interpolate) scale(e, first);
      } else {
#pragma unroll
        for (int k = 0; k < 4; k++) e[k] = tile.load(local | k << q);
      }

      const bool lower = q == due && q < bits, upper = q + 1 < bits;
      const uint32_t block = first >> (low + q + 2 - column_bits);
      if (lower && upper && block != 0) {
        butterflies<false>(e, block, true, true);  // Nearly always: with no branch, the products interleave.
      } else {
        butterflies<true>(e, block, lower, upper);
      }

      if (step == steps - 1) {
        if (Interpolate) scale(e, first);
        if (is_last && !(Interpolate && tile_scales)) {
#pragma unroll
          for (F& x : e) x = Lazy<F>::exact(Interpolate ? Lazy<F>::halve_range(x) : x);
        }
#pragma unroll
        for (int k = 0; k < 4; k++) {
          if (index(k) < count) data[index(k)] = e[k];
        }
      } else {
#pragma unroll
        for (int k = 0; k < 4; k++) tile.store(local | k << q, e[k]);
      }
    }
  }

 private:
  // Where an element of this block's tile lies in the vector.
  DEVICE uint32_t position(uint32_t local) const {
    const uint32_t across = low - column_bits;
    const uint32_t above = blockIdx.x >> across, beside = blockIdx.x & ((1u << across) - 1);
    const uint32_t row = local >> column_bits, column = local & ((1u << column_bits) - 1);
    return (above << stages | row) << low | beside << column_bits | column;
  }

  template <bool MayBeOne>
  DEVICE void butterflies(F (&e)[4], uint32_t block, bool lower, bool upper) const {
    if (Interpolate && upper) butterfly<MayBeOne>(e[0], e[2], block), butterfly<MayBeOne>(e[1], e[3], block);
    if (lower) butterfly<MayBeOne>(e[0], e[1], 2 * block), butterfly<MayBeOne>(e[2], e[3], upper ? 2 * block + 1 : 0);
    if (!Interpolate && upper) butterfly<MayBeOne>(e[0], e[2], block), butterfly<MayBeOne>(e[1], e[3], block);
  }

  template <bool MayBeOne>
  DEVICE void butterfly(F& u, F& v, uint32_t k) const {
    using L = Lazy<F>;
    const bool is_one = MayBeOne && k == 0;
    if (!Interpolate) {
      const F difference = L::sub(u, v);
      u = L::halve_range(L::add(u, v));
      v = is_one ? L::halve_range(difference) : L::mul(F(twiddles[k]), difference);
    } else if (const F low = L::halve_range(u); is_one) {
      const F t = L::halve_range(v);
      u = L::add(low, t), v = L::sub(low, t);
    } else {
      // 1/twiddles[k] is minus the entry opposite k between the two powers of two around it.
      const F t = L::mul(F(twiddles[k ^ (0x7fffffffu >> __clz(k))]), v);
      u = L::sub(low, t), v = L::add(low, t);
    }
  }

  // Scales the four adjacent coefficients from first on. One body of code serves all eight products.
  DEVICE void scale(F (&e)[4], uint32_t first) const {
    if (!tile_scales) return;
#pragma unroll 1
    for (uint32_t i = first; i < first + 4; i++) {
      F scaled = F(tile_scales[blockIdx.x]) * e[0];
      if (element_scales) scaled = scaled * F(element_scales[min(i, count - 1) % (1 << kNttBits)]);
      e[0] = e[1], e[1] = e[2], e[2] = e[3], e[3] = scaled;
    }
  }
};
