package vectors_test

import (
	"context"
	"math/big"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ceremony/vectors"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

type session = vectors.Session[fr.Element, bn254.G1Affine, bn254.G2Affine]

var g1 = curve.BN254.G1

func with(t *testing.T, b backend.Backend, test func(*session)) {
	require.NoError(t, vectors.With(b, curve.BN254, func(s *session) error {
		test(s)
		return nil
	}))
}

// powers returns τⁱ·G, from the host's own multiplication.
func powers(tau fr.Element, n int) []bn254.G1Affine {
	points := []bn254.G1Affine{g1.Generator}
	for i := range n - 1 {
		points = append(points, g1.Mul(points[i], tau))
	}
	return points
}

func TestOperationsAgreeWithTheHost(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		with(t, b, func(s *session) { testOperations(t, s, 16) })
	})
}

func TestOperationsKeepWithinTheMemoryLimit(t *testing.T) {
	const limit, n = 1 << 20, 1 << 11 // An MSM of all the points takes more.
	b := testenv.GPU(t)
	require.NoError(t, auto.SetMemoryLimit(b, limit))
	defer func() { require.NoError(t, auto.SetMemoryLimit(b, 0)) }()
	with(t, b, func(s *session) { testOperations(t, s, n) })
}

func testOperations(t *testing.T, s *session, n int) {
	ctx, tau, one := t.Context(), fr.NewElement(0x1234567), fr.One()
	want := powers(tau, n)
	points := slices.Repeat(want[:1], n)
	require.NoError(t, s.G1.Scale(ctx, points, &one, &tau))
	require.Equal(t, want, points)
	require.NoError(t, s.G1.Check(ctx, points))

	sums, err := s.G1.Combine(ctx, points[:n-1], points[1:])
	require.NoError(t, err)
	require.NotZero(t, sums[0])
	require.Equal(t, g1.Mul(sums[0], tau), sums[1])

	// The polynomial X has the values ωⁱ.
	require.NoError(t, s.G1.ToLagrange(ctx, points))
	root, err := fr.Generator(uint64(n))
	require.NoError(t, err)
	values := []fr.Element{one}
	for i := range n - 1 {
		values = append(values, *new(fr.Element).Mul(&values[i], &root))
	}
	sum, err := s.G1.MSM(ctx, points, values)
	require.NoError(t, err)
	require.Equal(t, want[1], sum)

	encoded := make([]byte, n*bn254.SizeOfG1AffineCompressed)
	g1.Encode(encoded, want, curve.Compressed)
	require.NoError(t, s.G1.Decode(ctx, points, encoded, curve.Compressed))
	require.Equal(t, want, points)
	points[n-2].Y.Double(&points[n-2].Y)
	require.Equal(t, &curve.BadPoint{Index: n - 2, Fault: curve.OffCurve}, s.G1.Check(ctx, points))

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	require.ErrorIs(t, s.G1.Check(cancelled, want), context.Canceled)
}

func TestWeightsHave128Bits(t *testing.T) {
	with(t, cpu.New(), func(s *session) {
		seen, longest := map[fr.Element]bool{}, 0
		for _, w := range slices.Concat(s.G1.Weights(5000), s.G1.Weights(1)) {
			seen[w], longest = true, max(longest, w.BigInt(new(big.Int)).BitLen())
		}
		require.Len(t, seen, 5001)
		require.Equal(t, 128, longest)
	})
}

func TestSameRatio(t *testing.T) {
	with(t, cpu.New(), func(s *session) {
		g2, x := curve.BN254.G2, fr.NewElement(5)
		same := func(a, ax bn254.G1Affine, b, bx bn254.G2Affine) bool {
			holds, err := s.SameRatio(a, ax, b, bx)
			require.NoError(t, err)
			return holds
		}
		require.True(t, same(g1.Generator, g1.Mul(g1.Generator, x), g2.Generator, g2.Mul(g2.Generator, x)))
		require.False(t, same(g1.Generator, g1.Mul(g1.Generator, x), g2.Generator, g2.Generator))
		require.False(t, same(bn254.G1Affine{}, bn254.G1Affine{}, g2.Generator, g2.Generator))
		require.False(t, same(g1.Generator, g1.Generator, bn254.G2Affine{}, bn254.G2Affine{}))
	})
}
