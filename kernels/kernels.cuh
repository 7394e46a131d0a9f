// The kernels of an image, under the names by which package backend/cuda launches them.
#pragma once

#include "curve/decode.cuh"
#include "curve/edwards.cuh"
#include "curve/multiples.cuh"
#include "field/called.cuh"
#include "field/fp2.cuh"
#include "field/vector.cuh"
#include "msm/accumulate.cuh"
#include "msm/reduce.cuh"
#include "msm/repeats.cuh"
#include "msm/tables.cuh"
#include "ntt/ntt.cuh"
#include "points/butterflies.cuh"
#include "points/pieces.cuh"
#include "sparse/definitions.cuh"

#define FIELD_KERNELS(F)                       \
  KERNEL(F##_mul, MulVectors<F>)               \
  KERNEL(F##_combine, CombineVectors<F>)       \
  KERNEL(F##_check, CheckProduct<F>)           \
  KERNEL(F##_trailing_zeros, TrailingZeros<F>) \
  KERNEL(F##_bit_products, BitProducts<F>)     \
  KERNEL(F##_short_rows, ShortRows<F>)         \
  KERNEL(F##_long_rows, LongRows<F>)           \
  KERNEL(F##_repeat, RepeatRows<F>)            \
  KERNEL(F##_reverse, ReverseRows<F>)          \
  KERNEL(F##_ntt_up, NttPass<F, false>)        \
  KERNEL(F##_ntt_down, NttPass<F, true>)

#define SOLVE_KERNELS(F)                         \
  KERNEL(F##_solve_products, SolveProducts<F>)   \
  KERNEL(F##_solve_quotients, SolveQuotients<F>) \
  KERNEL(F##_solve_summands, SolveSummands<F>)   \
  KERNEL(F##_add_up_summands, AddUpSummands<F>)

#define PARTITION_KERNELS(Scalar)                    \
  KERNEL(Scalar##_digits, SignedDigits<Scalar>)      \
  KERNEL(Scalar##_find_leaders, FindLeaders<Scalar>) \
  KERNEL(number_classes, NumberClasses)              \
  KERNEL(join_classes, JoinClasses)                  \
  KERNEL(count_windows, Count<Windows>)              \
  KERNEL(scan_groups, ScanGroups)                    \
  KERNEL(scatter_windows, Scatter<Windows>)          \
  KERNEL(count_groups, Count<Groups>)                \
  KERNEL(scan_buckets, ScanBuckets)                  \
  KERNEL(scatter_groups, Scatter<Groups>)

template <class F>
using Cold = Fp<Called<typename F::Parameters>>;

// Beyond eight limbs, calls are faster too: an addition's inlined products take over 50 KiB of code.
template <class F>
using Hot = std::conditional_t<F::Parameters::kLimbs <= 8, F, Cold<F>>;

// G<F> is the group's point over the base field F.
#define GROUP_KERNELS(G, Base, Scalar)                             \
  KERNEL(G##_accumulate, Accumulate<G<Hot<Base>>>)                 \
  KERNEL(G##_accumulate_pairs, AccumulatePairs<G<Cold<Base>>>)     \
  KERNEL(G##_merge, Merge<G<Hot<Base>>>)                           \
  KERNEL(G##_fold, Fold<G<Hot<Base>>>)                             \
  KERNEL(G##_decode, DecodePoints<G<Cold<Base>>>)                  \
  KERNEL(G##_bit_sums, BitSums<G<Cold<Base>>>)                     \
  KERNEL(G##_normalize, Normalize<G<Cold<Base>>>)                  \
  KERNEL(G##_build_tables, BuildTables<G<Hot<Base>>>)              \
  KERNEL(G##_multiples_table, MultiplesTable<G<Cold<Base>>>)       \
  KERNEL(G##_multiples, Multiples<G<Hot<Base>>, Scalar>)           \
  KERNEL(G##_butterflies, PointButterflies<G<Cold<Base>>, Scalar>) \
  KERNEL(G##_sum_pieces, SumPieces<G<Cold<Base>>, Scalar>)

template <class Base, class Constants>
using ColdEdwards = Edwards<Cold<Base>, Constants>;

// The kernels of an MSM whose tables are in twisted Edwards form.
#define EDWARDS_KERNELS(G, Base)                                       \
  KERNEL(G##_accumulate, Accumulate<ColdEdwards<Base, G##_constants>>) \
  KERNEL(G##_merge, Merge<ColdEdwards<Base, G##_constants>>)           \
  KERNEL(G##_fold, Fold<ColdEdwards<Base, G##_constants>>)             \
  KERNEL(G##_bit_sums, BitSums<ColdEdwards<Base, G##_constants>>)      \
  KERNEL(G##_build_tables, BuildTables<ColdEdwards<Base, G##_constants>>)
