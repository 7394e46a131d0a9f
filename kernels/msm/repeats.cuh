// Finds the wide scalars that repeat, so that an MSM pays for each value once: k·P + k·Q = k·(P + Q).
//
// The scalars of one value form a class. Classes are numbered from 1, so a list of each point's class reads as one
// window of digits, and the partition and Accumulate add up each class's points as they would a bucket's.
// A scalar may be left out of its class for any reason. It is then summed as if it were the only one of its value.
#pragma once

#include "curve/xyzz.cuh"

// Says that a scalar is in no class, that it has no leader, or that a slot of the hash table is empty.
constexpr uint32_t kNone = 0;

// A thread owns one scalar, and finds its leader: the scalar of the same value that reached the hash table first.
// The table and the leaders hold positions counted from 1.
template <class Scalar>
struct FindLeaders {
  static constexpr int kThreads = 256, kBlocks = 4;
  // Bounds the time that scalars chosen to collide can take. The table is at most half full, so few others get this
  // far.
  static constexpr uint32_t kProbes = 16;

  uint32_t* leaders;
  uint32_t* table;     // Zeroed.
  uint32_t* followed;  // Zeroed. Set for each scalar that leads another.
  const Scalar* scalars;
  const uint32_t* selection;  // May be null.
  uint32_t count, slots;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i >= count) return;
    const Scalar mine = scalar(i), plain = mine.plain();
    const uint32_t leader = is_narrow(plain) || is_narrow(-plain) ? kNone : find_or_insert(mine, i + 1);
    leaders[i] = leader;
    if (leader != kNone && leader != i + 1) followed[leader - 1] = 1;
  }

 private:
  DEVICE Scalar scalar(uint32_t i) const { return scalars[selection ? selection[i] : i]; }

  // A scalar of up to 64 bits has too few digits for a class to save much.
  static DEVICE bool is_narrow(Scalar plain) {
    plain.value.limb[0] = plain.value.limb[1] = 0;
    return plain.is_zero();
  }

  static DEVICE uint32_t hash(const Scalar& a) {
    constexpr uint32_t kGoldenRatio = 0x9e3779b1;
    uint32_t h = 0;
#pragma unroll
    for (uint32_t limb : a.value.limb) h = (h ^ h >> 16 ^ limb) * kGoldenRatio;
    return h;
  }

  DEVICE uint32_t find_or_insert(const Scalar& mine, uint32_t position) const {
    uint32_t slot = uint64_t{hash(mine)} * slots >> 32;
#pragma unroll 1
    for (uint32_t probe = 0; probe < kProbes; probe++, slot = slot + 1 < slots ? slot + 1 : 0) {
      // Reading first spares a common value's slot the atomics, which run one by one.
      uint32_t other = *static_cast<volatile uint32_t*>(&table[slot]);
      if (other == kNone) other = atomicCAS(&table[slot], kNone, position);
      if (other == kNone) return position;
      if ((scalar(other - 1) - mine).is_zero()) return other;
    }
    return kNone;
  }
};

// A thread owns one scalar. If that leads others, the thread replaces its mark with the number of a new class,
// and lists the scalar as that class's. The count goes on beyond the capacity, but those leaders get no class.
struct NumberClasses {
  static constexpr int kThreads = 256, kBlocks = 4;

  uint32_t* followed;
  uint32_t* class_count;  // Zeroed.
  uint32_t* class_selection;
  const uint32_t* selection;  // May be null.
  uint32_t count, capacity;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    if (i >= count || !followed[i]) return;
    const uint32_t before = atomicAdd(class_count, 1u);
    followed[i] = before < capacity ? before + 1 : kNone;
    if (before < capacity) class_selection[before] = selection ? selection[i] : i;
  }
};

// A thread owns one scalar, and replaces its leader with the leader's class.
struct JoinClasses {
  static constexpr int kThreads = 256, kBlocks = 4;

  uint32_t* leaders;
  uint32_t* member_count;  // Zeroed.
  const uint32_t* leaders_classes;
  uint32_t count;

  DEVICE void run() const {
    const uint32_t i = thread_index();
    const uint32_t leader = i < count ? leaders[i] : kNone;
    const uint32_t joined = leader == kNone ? kNone : leaders_classes[leader - 1];
    if (i < count) leaders[i] = joined;
    const uint32_t members = __popc(__ballot_sync(kAllLanes, joined != kNone));
    if (threadIdx.x % kWarp == 0 && members != 0) atomicAdd(member_count, members);
  }
};

// Brings the classes' sums to affine form. A thread owns every threads-th sum, and one inversion for them all.
// On the way up it keeps the running product of the denominators where the results will go.
template <class Point>
struct Normalize : AddsPoints<Point> {
  using F = typename Point::Field;

  typename Affine<F>::Stored* points;
  const typename Point::Stored* sums;
  uint32_t count, threads;

  DEVICE void run() const {
    const uint32_t t = Point::owner();
    if (t >= threads) return;
    F product = F::one();
    uint32_t i = t;
#pragma unroll 1
    for (; i < count; i += threads) {
      const Point sum = Point::load(sums[i]);
      product.store(points[i].x);
      if (!sum.is_infinity()) product = product * sum.zzz;
    }
    F over = inverse(product);
#pragma unroll 1
    while (i > t) {
      i -= threads;
      const Point sum = Point::load(sums[i]);
      Affine<F> point = {F::zero(), F::zero()};
      if (!sum.is_infinity()) {
        point = sum.affine(over * F::load(points[i].x));
        over = over * sum.zzz;
      }
      point.store(points[i]);
    }
  }
};
