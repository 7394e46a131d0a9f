package cuda_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/tiles"
	"github.com/gnitro/gnitro/internal/testing/conformance"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestConformance(t *testing.T) { conformance.Run(t, testenv.GPU(t), testenv.Large()) }

// The planner takes wide windows only for millions of points, so they are forced here on few.
func TestMSMAtEveryWidth(t *testing.T) {
	scalars := make(fr.Vector, 2*tiles.SortEntries+9)
	scalars.MustSetRandom()
	points := bn254.BatchScalarMultiplicationG1(&curve.BN254.G1.Generator, scalars)
	want, err := curve.BN254.G1.MultiExp(points, scalars)
	require.NoError(t, err)

	for width := 7; width <= 2*tiles.SortBits+1; width++ {
		if !testenv.Large() && !slices.Contains([]int{7, 8, 9, 10, 13, 15, 19}, width) {
			continue // Many sets of many buckets are slow to emulate.
		}
		session, err := ops.Open(testenv.GPU(t), curve.BN254)
		require.NoError(t, err)
		v, err := session.Field.NewVector(len(scalars))
		require.NoError(t, err)
		require.NoError(t, v.Upload(scalars))
		bases, err := session.G1.NewBases(points, ops.Use{})
		require.NoError(t, err)
		tables := []int{1, 2, 5, tiles.MaxTables}[width%4]
		require.NoError(t, cuda.Replan(t.Context(), bases, width, tables, width%3))
		got, err := bases.MSM(t.Context(), v)
		require.NoError(t, err)
		require.Equal(t, want, got, "width %d, %d tables", width, tables)
		require.NoError(t, session.Close())
	}
}

// The planner takes affine rounds only for millions of points. They must cope with all that XYZZ does.
func TestAffineRounds(t *testing.T) {
	testRounds(t, curve.BN254.Fr, curve.BN254.G1)
	testRounds(t, curve.BN254.Fr, curve.BN254.G2)
	testRounds(t, curve.BLS12381.Fr, curve.BLS12381.G1)
	testRounds(t, curve.BLS12381.Fr, curve.BLS12381.G2)
	testRounds(t, curve.BLS12377.Fr, curve.BLS12377.G1)
	testRounds(t, curve.BLS12377.Fr, curve.BLS12377.G2)
	testRounds(t, curve.BW6761.Fr, curve.BW6761.G1)
}

func testRounds[F, P comparable](t *testing.T, f *curve.Field[F], g *curve.Group[F, P]) {
	session, err := ops.OpenField(testenv.GPU(t), f)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	on, err := ops.GroupOf[P](session)
	require.NoError(t, err)

	rng := rand.New(rand.NewPCG(1, 1))
	var infinity P
	points := append(conformance.OutsidePoints(g), infinity, g.Generator, g.Neg(g.Generator))
	for len(points) < 101 {
		points = append(points, g.Add(points[rng.IntN(len(points))], points[rng.IntN(len(points))]))
	}
	bases, err := on.NewBases(points, ops.Use{AnyOrder: true})
	require.NoError(t, err)
	require.NoError(t, cuda.Replan(t.Context(), bases, 8, 2, 3))
	v, err := session.Field.NewVector(len(points))
	require.NoError(t, err)

	scalars := make([]F, len(points))
	for _, kinds := range []int{1, 3, len(scalars)} {
		for i := range scalars {
			f.SetPseudorandom(&scalars[i], rng.Uint64)
			scalars[i] = scalars[i%kinds]
		}
		require.NoError(t, v.Upload(scalars))
		want, err := g.MultiExp(points, scalars)
		require.NoError(t, err)
		got, err := bases.MSM(t.Context(), v)
		require.NoError(t, err)
		require.Equal(t, want, got, "%d distinct scalars", kinds)
	}
}

// The conformance suite checks the sums of both kinds.
func TestTablesAreInEdwardsFormOnlyForPointsOfOddOrder(t *testing.T) {
	session, err := ops.Open(testenv.GPU(t), curve.BLS12377)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	for _, anyOrder := range []bool{false, true} {
		bases, err := session.G1.NewBases(slices.Repeat(sliceOf(curve.BLS12377.G1.Generator), 9), ops.Use{AnyOrder: anyOrder})
		require.NoError(t, err)
		_, err = bases.Precompute(t.Context(), 1<<30)
		require.NoError(t, err)
		require.Equal(t, !anyOrder, cuda.PlanOf(bases).Edwards)
	}
}

func sliceOf[T comparable](value T) []T { return []T{value} }

func TestAWaitSleepsOnlyWhileCoresAreWanted(t *testing.T) {
	driver := testenv.Emulate(t)
	session, err := ops.OpenField(testenv.GPU(t), curve.BN254.Fr)
	require.NoError(t, err)
	v, err := session.Field.NewVector(8)
	require.NoError(t, err)
	for wanted, sleeps := range map[int]int{runtime.GOMAXPROCS(0) - 1: 0, runtime.GOMAXPROCS(0): 1} {
		before := driver.Sleeps()
		ops.WantCores(wanted)
		err := v.Clear()
		ops.WantCores(-wanted)
		require.NoError(t, err)
		require.Equal(t, sleeps, driver.Sleeps()-before)
	}
	require.NoError(t, session.Close())
	require.Zero(t, driver.LiveObjects())
}

// Results cannot tell whether scalars were merged, but the number of launches can.
func TestEqualScalarsAreMergedOnlyWhereThatPays(t *testing.T) {
	driver := testenv.Emulate(t)
	session, err := ops.Open(testenv.GPU(t), curve.BN254)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	scalars, distinct := make(fr.Vector, 900), make(fr.Vector, 900)
	distinct.MustSetRandom()
	bases, err := session.G1.NewBases(make([]bn254.G1Affine, len(scalars)), ops.Use{Repeats: true})
	require.NoError(t, err)
	v, err := session.Field.NewVector(len(scalars))
	require.NoError(t, err)
	launches := func(scalar func(i int) fr.Element) int {
		for i := range scalars {
			scalars[i] = scalar(i)
		}
		require.NoError(t, v.Upload(scalars))
		before := driver.Launches(0)
		_, err := bases.MSM(t.Context(), v)
		require.NoError(t, err)
		return driver.Launches(0) - before
	}
	unmerged := launches(func(i int) fr.Element { return distinct[i] })
	require.Greater(t, launches(func(i int) fr.Element { return distinct[i%20] }), unmerged)
	require.Equal(t, unmerged, launches(func(i int) fr.Element { return distinct[i%890] }), "few repeat")
	require.Equal(t, unmerged, launches(func(int) fr.Element { return fr.NewElement(1 << 63) }), "narrow")
}

func TestTablesStayWithinTheirBudget(t *testing.T) {
	testenv.Emulate(t) // A card rounds allocations up, and others may use it.
	session, err := ops.Open(testenv.GPU(t), curve.BN254)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	free := func() int {
		bytes, err := session.FreeMemory()
		require.NoError(t, err)
		return bytes
	}
	points := make([]bn254.G1Affine, 2000)
	previous := 0
	for _, budget := range []int{1 << 10, 3 << 20, 16 << 20} {
		bases, err := session.G1.NewBases(points, ops.Use{})
		require.NoError(t, err)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		before := free()
		_, err = bases.Precompute(cancelled, 8<<20)
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, before, free())

		kept, err := bases.Precompute(t.Context(), budget)
		require.NoError(t, err)
		require.LessOrEqual(t, before-free(), budget)
		require.Equal(t, budget > 1<<10, before-free() > previous, "budget %d", budget)
		require.Equal(t, budget > 1<<10, kept > 0)
		previous = before - free()
	}
}

// Byte offsets pass 2^32 in copies, in kernels and in wiping.
func TestAVectorOfOver4GiB(t *testing.T) {
	testenv.NeedCard(t)
	session, err := ops.Open(testenv.GPU(t), curve.BN254)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	values := make([]fr.Element, 1<<27+1000)
	marks := []int{0, 1<<27 - 1, 1 << 27, len(values) - 1}
	for _, i := range marks {
		values[i].SetUint64(uint64(i + 2))
	}
	v, err := session.Field.NewVector(len(values))
	require.NoError(t, err)
	require.NoError(t, errors.Join(v.Upload(values), session.Field.Mul(v, v, v), v.Download(values)))
	for _, i := range marks {
		require.Equal(t, fr.NewElement(uint64(i+2)*uint64(i+2)), values[i])
	}
	require.NoError(t, v.Clear())
	degree, err := session.Field.Degree(v)
	require.NoError(t, err)
	require.Equal(t, -1, degree)
}

func TestDeviceOutOfRange(t *testing.T) {
	testenv.GPU(t)
	for _, index := range []int{-1, 99} {
		_, err := cuda.New(index)
		require.ErrorContains(t, err, "no such device")
	}
}

func TestSupportedCardsAndDrivers(t *testing.T) {
	require.NoError(t, cuda.CheckSupport(75, 12000))
	require.NoError(t, cuda.CheckSupport(120, 12080))
	require.ErrorContains(t, cuda.CheckSupport(70, 13000), "compute capability is 7.0")
	require.ErrorContains(t, cuda.CheckSupport(86, 11080), "needs driver 525 (CUDA 12.0), and the driver has CUDA 11.8")
	require.ErrorContains(t, cuda.CheckSupport(100, 12060), "needs driver 570")
	require.ErrorContains(t, cuda.CheckSupport(110, 12080), "needs driver 575")
}
