package cuda_test

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/conformance"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testenv"
	"github.com/gnitro/gnitro/internal/tiles"
)

func TestConformance(t *testing.T) { conformance.Run(t, testenv.GPU(t), testenv.OnCard()) }

// The planner takes wide windows only for millions of points, so they are forced here on few.
func TestMSMAtEveryWidth(t *testing.T) {
	scalars := make(fr.Vector, 2*tiles.SortEntries+9)
	scalars.MustSetRandom()
	points := bn254.BatchScalarMultiplicationG1(&curve.BN254.G1.Generator, scalars)
	want, err := curve.BN254.G1.MultiExp(points, scalars)
	require.NoError(t, err)

	widest := 18
	if testenv.OnCard() {
		widest = 2*tiles.SortBits + 1
	}
	for width := 7; width <= widest; width++ {
		session, err := ops.Open(testenv.GPU(t), curve.BN254)
		require.NoError(t, err)
		v, err := session.Field.NewVector(len(scalars))
		require.NoError(t, err)
		require.NoError(t, v.Upload(scalars))
		bases, err := cuda.NewBasesOfWidth(session.G1, points, width)
		require.NoError(t, err)
		got, err := bases.MSM(v)
		require.NoError(t, err)
		require.Equal(t, want, got, "width %d", width)
		require.NoError(t, session.Close())
	}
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
	require.NoError(t, cuda.CheckSupport(120, 12090))
	require.ErrorContains(t, cuda.CheckSupport(70, 13000), "compute capability is 7.0")
	require.ErrorContains(t, cuda.CheckSupport(86, 11080), "needs driver 525 (CUDA 12.0), and the driver has CUDA 11.8")
	require.ErrorContains(t, cuda.CheckSupport(100, 12080), "needs driver 575")
}
