// One pass of an in-place NTT on each row: the butterflies on bits [low, low + stages) of the column.
//
// A block owns a tile, made of runs of 2^column_bits adjacent elements, and keeps it in shared memory
// between steps. In a step a thread owns 2^kStep elements and takes them through kStep stages.
//
// The butterfly on bit b of column i has the twiddle twiddles[i >> (b + 1)], the table being the
// powers of a root in bit-reversed order. So no twist is needed between passes, most warps read a
// single twiddle, and the butterflies at the head of each stage need no product. Bit-reversed input
// goes from bit 0 up with Gentleman-Sande butterflies, and natural input comes down with
// Cooley-Tukey's. Until the last pass stores them, values are below 2p in the one and 4p in the other.
#pragma once

#include "field/lazy.cuh"
#include "ntt/rows.cuh"
#include "ntt/tile.cuh"

template <class F, bool Downward>
struct NttPass {
  static constexpr uint32_t kBits = F::Parameters::kTileBits, kStep = F::Parameters::kStepBits, kEach = 1 << kStep;
  static constexpr bool kNarrow = sizeof(F) < sizeof(uint4);
  static constexpr int kThreads = 1 << (kBits - kStep), kBlocks = sizeof(F) == 4 ? 4 : sizeof(F) <= 32 ? 3 : 2;

  Rows<F> rows;
  const F* twiddles;
  Scales<F> on_entry, on_exit;
  uint32_t is_last, low, stages, column_bits;

  DEVICE void run() const {
    __shared__ Tile<F> tile;
    // A tile never crosses a gap, which keeps gaps out of each element's address: that took 2% longer.
    F* const data = &rows[origin()] - origin();
    const uint32_t end = span_bits() < kBits ? origin() + (1u << span_bits()) : rows.count;
    // In the step on bit 0 a thread's elements are adjacent, which is no way to reach narrow ones in
    // global memory. A step with no stages then lies between the two.
    const uint32_t idle_steps = kNarrow && low == 0;
    const uint32_t bits = column_bits + stages, steps = max(1u, (stages + kStep - 1) / kStep) + idle_steps;
#pragma unroll 1
    for (uint32_t step = 0; step < steps; step++) {
      // The step takes kStep bits of the tile from q on. The stages of [due, bits) among them are to do.
      const uint32_t rank = Downward ? steps - 1 - step : step;
      const bool idle = idle_steps && rank == 0;
      const uint32_t due = idle ? kBits : column_bits + kStep * (rank - idle_steps);
      const uint32_t q = idle ? kBits - kStep : min(due, max(bits, kStep) - kStep);
      const uint32_t local = (threadIdx.x >> q << (q + kStep)) | (threadIdx.x & ((1u << q) - 1));
      const uint32_t first = origin() + offset(local);
      const auto index = [&](uint32_t k) { return first + offset(k << q); };
      const auto slot = [&](uint32_t k) { return tile.slot(local) ^ tile.slot(k << q); };

      if (step > 0) __syncthreads();
      if (first >= end) continue;
      F e[kEach];
      if (step == 0) {
#pragma unroll
        for (uint32_t k = 0; k < kEach; k++) e[k] = index(k) < end ? data[index(k)] : F::zero();
        scale(e, on_entry, index);
      } else {
#pragma unroll
        for (uint32_t k = 0; k < kEach; k++) e[k] = tile.load(slot(k));
      }

      const uint32_t bit = low + q - column_bits, block = rows.column(first) >> (bit + kStep);
      if (q == due && q + kStep <= bits && (kNarrow || block != 0)) {
        butterflies<true>(e, block, bit, 0, kStep);  // Nearly always: with no branch, the products interleave.
      } else {
        butterflies<false>(e, block, bit, due - q, bits - min(q, bits));
      }

      if (step == steps - 1) {
        scale(e, on_exit, index);
        if (is_last && !on_exit.high) {
#pragma unroll
          for (F& x : e) x = Lazy<F>::exact(Downward ? Lazy<F>::halve_range(x) : x);
        }
#pragma unroll
        for (uint32_t k = 0; k < kEach; k++) {
          if (index(k) < end) data[index(k)] = e[k];
        }
      } else {
#pragma unroll
        for (uint32_t k = 0; k < kEach; k++) tile.store(slot(k), e[k]);
      }
    }
  }

 private:
  // Short rows share a tile, unless they have gaps between them.
  DEVICE uint32_t span_bits() const { return rows.gap ? min(rows.size_bits, kBits) : kBits; }

  // The index of the tile's first element, and how far from that another lies.
  DEVICE uint32_t origin() const {
    const uint32_t across = low - column_bits;
    return blockIdx.x >> across << (across + span_bits()) | (blockIdx.x & ((1u << across) - 1)) << column_bits;
  }

  DEVICE uint32_t offset(uint32_t local) const {
    return local >> column_bits << low | (local & ((1u << column_bits) - 1));
  }

  // Stages [from, to) of a step whose lowest is on the given bit of the column. A step that is not
  // Plain may have twiddles of 1, and may span several short rows.
  template <bool Plain>
  DEVICE void butterflies(F (&e)[kEach], uint32_t block, uint32_t bit, uint32_t from, uint32_t to) const {
#pragma unroll
    for (uint32_t s = 0; s < kStep; s++) {
      const uint32_t stage = Downward ? kStep - 1 - s : s, groups = kEach >> (stage + 1);
      if (stage < from || stage >= to) continue;
#pragma unroll
      for (uint32_t group = 0; group < kEach / 2; group++) {
        if (group >= groups) continue;
        uint32_t k = block * groups + group;
        if (!Plain) k &= rows.column(~0u) >> (bit + stage + 1);
        const bool is_one = !Plain && !kNarrow && k == 0;
        const F twiddle = Plain ? twiddle_in_run(block, groups, group) : twiddles[k];
#pragma unroll
        for (uint32_t i = 0; i < kEach / 2; i++) {
          const uint32_t u = group << (stage + 1) | i;
          if (i >> stage == 0) butterfly(e[u], e[u | 1 << stage], twiddle, is_one);
        }
      }
    }
  }

  // twiddles[run·length + i]. Narrow ones are read sixteen bytes at a time.
  DEVICE F twiddle_in_run(uint32_t run, uint32_t length, uint32_t i) const {
    if constexpr (kNarrow) {
      constexpr uint32_t kLimbs = F::Parameters::kLimbs, kPacked = 4 / kLimbs;
      if (length >= kPacked) {
        const uint4 pack =
            __ldg(reinterpret_cast<const uint4*>(twiddles) + size_t{run} * (length / kPacked) + i / kPacked);
        const uint32_t limbs[] = {pack.x, pack.y, pack.z, pack.w};
        F twiddle;
#pragma unroll
        for (uint32_t j = 0; j < kLimbs; j++) twiddle.value.limb[j] = limbs[i % kPacked * kLimbs + j];
        return twiddle;
      }
    }
    return twiddles[run * length + i];
  }

  static DEVICE void butterfly(F& u, F& v, const F& twiddle, bool is_one) {
    using L = Lazy<F>;
    if (Downward) {
      const F low = L::halve_range(u), t = is_one ? L::halve_range(v) : L::mul(twiddle, v);
      u = L::add(low, t), v = L::sub(low, t);
    } else {
      const F difference = L::sub(u, v);
      u = L::halve_range(L::add(u, v));
      v = is_one ? L::halve_range(difference) : L::mul(twiddle, difference);
    }
  }

  // The elements rotate, so that one body of code serves all the wide products.
  template <class Index>
  DEVICE void scale(F (&e)[kEach], const Scales<F>& scales, Index index) const {
    if (!scales.high) return;
#pragma unroll(kNarrow ? kEach : 1)
    for (uint32_t k = 0; k < kEach; k++) {
      const F scaled = scales.apply(e[0], rows.column(index(k)));
#pragma unroll
      for (uint32_t j = 1; j < kEach; j++) e[j - 1] = e[j];
      e[kEach - 1] = scaled;
    }
  }
};
