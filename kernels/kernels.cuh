// The kernels of an image, under the names by which package backend/cuda launches them.
#pragma once

#include "curve/multiples.cuh"
#include "field/fp2.cuh"
#include "field/vector.cuh"
#include "msm/accumulate.cuh"
#include "msm/reduce.cuh"
#include "msm/tables.cuh"
#include "ntt/ntt.cuh"
#include "sparse/sparse.cuh"

KERNEL(count_windows, Count<Windows>)
KERNEL(scan_groups, ScanGroups)
KERNEL(scatter_windows, Scatter<Windows>)
KERNEL(count_groups, Count<Groups>)
KERNEL(scan_buckets, ScanBuckets)
KERNEL(scatter_groups, Scatter<Groups>)

#define FIELD_KERNELS(F)                    \
  KERNEL(F##_mul, MulVectors<F>)            \
  KERNEL(F##_combine, CombineVectors<F>)    \
  KERNEL(F##_check, CheckProduct<F>)        \
  KERNEL(F##_bit_products, BitProducts<F>)  \
  KERNEL(F##_short_rows, ShortRows<F>)      \
  KERNEL(F##_long_rows, LongRows<F>)        \
  KERNEL(F##_evaluate, NttPass<F, false>)   \
  KERNEL(F##_interpolate, NttPass<F, true>) \
  KERNEL(F##_digits, SignedDigits<F>)

#define GROUP_KERNELS(G, Scalar)                 \
  KERNEL(G##_accumulate, Accumulate<G>)          \
  KERNEL(G##_add_pairs, AddPairs<G>)             \
  KERNEL(G##_build_tables, BuildTables<G>)       \
  KERNEL(G##_merge, Merge<G>)                    \
  KERNEL(G##_fold, Fold<G>)                      \
  KERNEL(G##_bit_sums, BitSums<G>)               \
  KERNEL(G##_multiples_table, MultiplesTable<G>) \
  KERNEL(G##_multiples, Multiples<G, Scalar>)
