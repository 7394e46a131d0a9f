package cuda_test

import (
	"math"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func TestPageableMemoryServesWhereNoneCanBePinned(t *testing.T) {
	r := newRig(t, testcircuits.OneCommitment)
	defer r.SetPinnable(-1)
	// With one staging buffer's worth, only the first that is needed is pinned.
	for _, pinnable := range []int{0, 2 << 20} {
		r.SetPinnable(pinnable)
		var err error
		r.pk, r.vk, err = setup.Setup(r.ccs, setup.WithBackend(r.gpu))
		require.NoError(t, err)
		for _, opts := range [][]prover.Option{nil, {r.leastMemory()}} {
			p, err := r.load(opts...)
			require.NoError(t, err)
			require.NoError(t, r.prove(p))
			require.NoError(t, p.Close())
		}
		require.Zero(t, r.LiveObjects())
	}

	r.SetPinnable(0)
	session, err := ops.Open(r.gpu, curve.BN254)
	require.NoError(t, err)
	buffer, err := session.Field.NewUploadBuffer(3)
	require.NoError(t, err)
	buffer[2].SetOne()
	require.NoError(t, session.Close())
	require.True(t, buffer[2].IsZero(), "pageable memory is wiped too")
}

func TestAFailedPrecomputeCountsOnlyWhatItKeeps(t *testing.T) {
	driver, gpu := testenv.Emulate(t), testenv.GPU(t)
	driver.SkipKernels(true)
	defer driver.SkipKernels(false)
	points := slices.Repeat([]bn254.G1Affine{curve.BN254.G1.Generator}, 300)
	failures := 0
	for call, struck := 1, true; struck; call++ {
		session, err := ops.Open(gpu, curve.BN254)
		require.NoError(t, err)
		bases, err := session.G1.NewBases(points, ops.Use{})
		require.NoError(t, err)
		driver.FailCall(call, testenv.UnknownError)
		first, err := bases.Precompute(t.Context(), math.MaxInt)
		if struck = driver.FailCall(0, 0) == 0; err != nil {
			failures++
		}
		second, err := bases.Precompute(t.Context(), math.MaxInt)
		require.NoError(t, err)
		require.True(t, (first == 0) != (second == 0), "one of the two builds the tables, but they kept %d and %d after failing call %d", first, second, call)
		require.NoError(t, session.Close())
	}
	require.Greater(t, failures, 20)
}
