package cuda_test

import (
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// Each budget is too small for its vector, so the calls of streaming fail too.
func TestEveryCallOnVectorsOfPointsCanFail(t *testing.T) {
	r := &rig{Emulator: testenv.Emulate(t), t: t, gpu: testenv.GPU(t)}
	const n = 16
	ctx, secret := t.Context(), fr.NewElement(0x5ec2e7)
	m := &sparse.Matrix[fr.Element]{Columns: n, Starts: []uint32{0, n}, Terms: make([]sparse.Term, n), Coefficients: []fr.Element{secret}}
	r.failEach(testenv.UnknownError, func(f *fault) {
		s, err := ops.Open(r.gpu, curve.BN254)
		require.NoError(t, err)
		points := slices.Repeat([]bn254.G1Affine{curve.BN254.G1.Generator}, n)
		f.during(func() {
			if err = s.G1.Scale(ctx, points, &secret, &secret, 1024); err == nil {
				err = s.G1.ToLagrange(ctx, points, fr.One(), fr.One(), 1024)
			}
			if err == nil {
				err = s.G1.ApplyMatrix(ctx, make([]bn254.G1Affine, 1), m, points, 2560)
			}
		})
		if f.struck {
			require.ErrorContains(t, err, "CUDA error 999", "call %d", f.call)
		} else {
			require.NoError(t, err)
		}
		require.NoError(t, s.Close())
	})
}
