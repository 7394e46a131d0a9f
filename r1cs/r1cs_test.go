package r1cs_test

import (
	"testing"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/witness"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/r1cs"
)

func TestSolve(t *testing.T) {
	ccs := testcircuits.All["long rows"].Compile(t)
	good, public := testcircuits.Satisfy(t, 3)
	bad, _ := testcircuits.Assign(t, 3, 123456)
	want, err := ccs.Solve(good)
	require.NoError(t, err)
	for _, opts := range [][]r1cs.Option{nil, {r1cs.WithGnarkSolver(), r1cs.WithValuesInErrors()}} {
		s, err := r1cs.NewSolver[fr.Element](ccs, opts...)
		require.NoError(t, err)
		require.Equal(t, opts != nil, s.WhyGnarkSolver() != nil)
		wires, err := s.Solve(t.Context(), good)
		require.NoError(t, err)
		require.Equal(t, want.(*cs.R1CSSolution).W, fr.Vector(wires))

		_, err = s.Solve(t.Context(), public)
		require.ErrorIs(t, err, witness.ErrInvalidWitness)
		_, err = s.Solve(t.Context(), bad)
		require.ErrorAs(t, err, new(*cs.UnsatisfiedConstraintError))
		if opts == nil {
			require.NotContains(t, err.Error(), "123456")
		} else {
			require.ErrorContains(t, err, "123456")
		}
	}
}

func TestRefusals(t *testing.T) {
	_, err := r1cs.NewSolver[fr.Element](testcircuits.All["one commitment"].Compile(t))
	require.ErrorIs(t, err, r1cs.ErrNeedsKey)
	_, err = r1cs.NewSolver[bls12381.Element](testcircuits.All["cubic"].Compile(t))
	require.ErrorContains(t, err, "bls12-381/fr.Element is not the scalar type of bn254")
}
