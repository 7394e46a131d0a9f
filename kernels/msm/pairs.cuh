// Batched affine additions, which take 5M + 1S where XYZZ takes 8M + 2S.
//
// A round adds entry 2j of a thread's segment to entry 2j + 1 wherever the two have one bucket, with one inversion for
// all. Pairs with equal or zero x, which covers infinity, P + P and P - P, are left to the complete formulas.
//
// The L2 cache's rate of requests bounds a round, so the threads of a warp write together. Their j-th pairs have one
// row of the sums, which first holds the products of the denominators that follow, and then the results.
#pragma once

#include "curve/xyzz.cuh"
#include "msm/partition.cuh"
#include "msm/staging.cuh"

// In an entry's point: its index is among the sums.
constexpr uint32_t kSummed = 1u << 30;

// Where entries' points lie.
template <class Addend>
struct Sources {
  const typename Addend::Stored* points;
  typename Addend::Stored* sums;

  DEVICE const typename Addend::Stored& at(const Entry& e) const {
    return (e.point & kSummed ? sums : points)[e.point % kSummed];
  }
};

// One round for a whole warp. A thread owns its entries, which are aligned to a pair, and may have none.
template <class F, int Threads>
struct Round {
  static constexpr uint32_t kRow = kWarp / F::kLanes;

  Sources<Affine<F>> sources;
  Entry* entries;
  uint32_t count;
  uint32_t first_sum, rows;  // No thread has more pairs than rows.

  // Leaves a shorter list in place of the entries, and returns its length.
  DEVICE uint32_t run() const {
    F over = inverse(multiply_denominators());
    Output kept = {entries};
    Pair next = first_pair(0);
    fetch_points(next, 0);
#pragma unroll 1
    for (uint32_t j = 0; j < rows; j++) {
      const Pair p = next;
      wait_for_copies<0>();
      Affine<F> a = Affine<F>::from_parts(Parts::take(0), Parts::take(1), p.first.point & kNegative);
      const Affine<F> b = Affine<F>::from_parts(Parts::take(2), Parts::take(3), p.second.point & kNegative);
      const F later = F::from_part(Parts::take(4));
      next = take_pair(0, j + 1);
      if (j + 1 < rows) fetch_points(next, j + 1);
      if (p.can_add(a.x, b.x)) {
        const F slope = (b.y - a.y) * (over * later);
        over = over * (b.x - a.x);
        const F x = square(slope) - a.x - b.x;
        a = {x, slope * (a.x - x) - a.y};
        kept.add({p.first.bucket, kSummed | (first_sum + j * kRow + threadIdx.x % kWarp / F::kLanes)});
      } else if (j < count / 2) {
        kept.add(p.first), kept.add(p.second);
      }
      store_row(j, a);
    }
    if (count % 2 == 1) kept.add(entries[count - 1]);
    kept.flush();
    __syncwarp();
    return kept.count;
  }

 private:
  struct Pair {
    Entry first, second;

    DEVICE bool can_add(const F& x1, const F& x2) const {
      return (first.bucket == second.bucket) & !x1.is_zero() & !x2.is_zero() & !(x2 - x1).is_zero();
    }
  };

  // Writes entries two at a time. Where two threads share a point, the first of them does.
  struct Output {
    Entry* entries;
    uint32_t count = 0;
    Entry held = {};

    DEVICE void add(const Entry& e) {
      if (count % 2 == 1 && threadIdx.x % F::kLanes == 0) {
        reinterpret_cast<uint4*>(entries)[count / 2] = {held.bucket, held.point, e.bucket, e.point};
      }
      held = e, count++;
    }

    DEVICE void flush() const {
      __syncwarp();
      if (count % 2 == 1 && threadIdx.x % F::kLanes == 0) entries[count - 1] = held;
    }
  };

  using Parts = Staging<typename F::Part, 5, Threads>;
  // A call waits for every load into a register, so even the entries are staged.
  using Pairs = Staging<Pair, 2, Threads>;

  // What a thread has in a row beyond its own pairs.
  static DEVICE Pair no_pair() { return {{0, 0}, {1, 0}}; }

  DEVICE Pair first_pair(uint32_t j) const {
    return j < count / 2 ? Pair{entries[2 * j], entries[2 * j + 1]} : no_pair();
  }
  DEVICE Pair take_pair(int slot, uint32_t j) const { return j < count / 2 ? Pairs::take(slot) : no_pair(); }

  DEVICE void fetch_pair(int slot, uint32_t j) const {
    if (j < count / 2) Pairs::fetch(slot, &entries[2 * j]);
  }

  // This thread's chunks of a row are kWarp apart.
  DEVICE uint4* row(uint32_t j) const {
    return reinterpret_cast<uint4*>(&sources.sums[first_sum + j * kRow]) + threadIdx.x % kWarp;
  }

  // Also fetches the next pair's entries.
  DEVICE void fetch_points(const Pair& p, uint32_t j) const {
    Parts::fetch(0, &F::part_of(sources.at(p.first).x)), Parts::fetch(1, &F::part_of(sources.at(p.first).y));
    Parts::fetch(2, &F::part_of(sources.at(p.second).x)), Parts::fetch(3, &F::part_of(sources.at(p.second).y));
    Parts::fetch(4, row(j), kWarp);
    fetch_pair(0, j + 1);
    commit_copies();
  }

  DEVICE void store_row(uint32_t j, const Affine<F>& own) const {
    __shared__ typename Affine<F>::Stored points[Threads / F::kLanes];
    __syncwarp();
    own.store(points[threadIdx.x / F::kLanes]);
    __syncwarp();
    const uint4* chunks = reinterpret_cast<const uint4*>(&points[threadIdx.x / kWarp * kRow]) + threadIdx.x % kWarp;
#pragma unroll
    for (int i = 0; i < 2 * Parts::kChunks; i++) row(j)[i * kWarp] = chunks[i * kWarp];
  }

  // Goes from the last row to the first. One product is too short to wait behind, so two rows are on their way.
  // A row before the first wraps around, and so is beyond every thread's pairs.
  DEVICE F multiply_denominators() const {
    F product = F::one();
    Pair p = first_pair(rows - 1), next = first_pair(rows - 2);
    fetch_xs(p, rows - 1), fetch_xs(next, rows - 2);
#pragma unroll 1
    for (uint32_t j = rows; j-- > 0;) {
      wait_for_copies<1>();
      const F x1 = F::from_part(Parts::take(j % 2 * 2)), x2 = F::from_part(Parts::take(j % 2 * 2 + 1));
      const bool adds = p.can_add(x1, x2);
      p = next, next = take_pair(j % 2, j - 2);
      fetch_xs(next, j - 2);
      uint4 chunks[Parts::kChunks];
      memcpy(chunks, &product, sizeof chunks);
#pragma unroll
      for (int i = 0; i < Parts::kChunks; i++) row(j)[i * kWarp] = chunks[i];
      if (adds) product = product * (x2 - x1);
    }
    wait_for_copies<0>();
    return product;
  }

  // Also fetches the entries of two rows before.
  DEVICE void fetch_xs(const Pair& p, uint32_t j) const {
    Parts::fetch(j % 2 * 2, &F::part_of(sources.at(p.first).x));
    Parts::fetch(j % 2 * 2 + 1, &F::part_of(sources.at(p.second).x));
    fetch_pair(j % 2, j - 2);
    commit_copies();
  }
};
