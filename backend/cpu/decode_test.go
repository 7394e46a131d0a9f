package cpu

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
)

func TestABatchedCheckFindsFaultsThatCancel(t *testing.T) {
	testBatchedCheck(t, curve.BN254.G2)
	testBatchedCheck(t, curve.BLS12381.G1)
	testBatchedCheck(t, curve.BLS12377.G1) // Its cofactor is even.
}

func testBatchedCheck[F, P comparable](t *testing.T, host *curve.Group[F, P]) {
	g, points := &group[F, P]{Group: host}, make([]P, minBatchedPoints)
	for i := range len(points) - 1 {
		points[i+1] = g.Add(points[i], g.Generator)
	}
	check := func() error { return g.Decode(nil, curve.Bytes(points), curve.InMemory, true) }
	require.True(t, g.allInSubgroup(points))
	require.NoError(t, check())

	// outside has an order that divides the cofactor, and the two changes leave the sum of all points as it was.
	var outside P
	for x := curve.Bytes([]P{g.Generator})[:curve.SizeOf[P]()/2]; outside == *new(P); x[0]++ {
		if p, exists := g.PointWithX(x, false); exists {
			outside = g.MulAnyOrder(p, g.Order)
		}
	}
	const first, second = 7, 3000
	sound := [2]P{points[first], points[second]}
	points[first], points[second] = g.Add(sound[0], outside), g.Add(sound[1], g.Neg(outside))
	require.Equal(t, &curve.BadPoint{Index: first, Fault: curve.OutsideSubgroup}, check())

	points[first], points[second] = sound[0], sound[1]
	curve.Bytes(points[first:])[0] ^= 1
	require.Equal(t, &curve.BadPoint{Index: first, Fault: curve.OffCurve}, check())
}

func TestAFaultInALaterChunkHasItsOwnIndex(t *testing.T) {
	g := &group[fr.Element, bn254.G1Affine]{Group: curve.BN254.G1}
	points := make([]bn254.G1Affine, decodeChunk+2)
	points[decodeChunk+1].X.SetOne()
	require.Equal(t, &curve.BadPoint{Index: decodeChunk + 1, Fault: curve.OffCurve}, g.Decode(nil, curve.Bytes(points), curve.InMemory, true))
}
