package circom

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

func TestAWrongColumnSumIsCaughtEvenIfItIsAValidPoint(t *testing.T) {
	require.NoError(t, With(cpu.New(), curve.BN254.Info, func(s Steps) error {
		g := s.(*ceremony[fr.Element, bn254.G1Affine, bn254.G2Affine]).g1
		times := func(k uint64) bn254.G1Affine { return g.host.Mul(g.host.Generator, fr.NewElement(k)) }
		m := &sparse.Matrix[fr.Element]{
			Columns: 2, Starts: []uint32{0, 2, 3}, Coefficients: []fr.Element{fr.NewElement(5), fr.One()},
			Terms: []sparse.Term{{Coefficient: 0, Column: 0}, {Coefficient: 1, Column: 1}, {Coefficient: 0, Column: 1}},
		}
		points := []bn254.G1Affine{times(2), times(3)}
		require.ErrorIs(t, g.checkColumnSums(t.Context(), m, points, []bn254.G1Affine{times(11), times(16)}), ErrFault)
		return g.checkColumnSums(t.Context(), m, points, []bn254.G1Affine{times(10), times(17)})
	}))
}
