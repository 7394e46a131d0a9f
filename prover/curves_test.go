package prover_test

import (
	"crypto/sha512"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	bls12377 "github.com/consensys/gnark-crypto/ecc/bls12-377"
	"github.com/consensys/gnark-crypto/ecc/bw6-761/fr"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bls12-377"
	cs "github.com/consensys/gnark/constraint/bw6-761"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestEveryCurve(t *testing.T) {
	gpu := testenv.GPU(t)
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		full, public := testcircuits.AssignOn(t, id, 3, 35)
		wrong, otherPublic := testcircuits.AssignOn(t, id, 3, 36)
		for name, statement := range testcircuits.All {
			chosen := name == "many commitments" || name == "gkr" && id != ecc.BW6_761 && !testing.Short()
			if !testenv.OnCard() && (id == ecc.BN254 || !chosen) {
				continue // The other tests are on BN254, and the solver's cover lookups on each curve.
			}
			t.Run(name, func(t *testing.T) {
				k, second := newKeyedOn(t, id, statement), gpu
				if !testenv.OnCard() && k.ccs.GetNbConstraints() > 100 {
					second = cpu.New() // Wide curves are slow to emulate.
				}
				first, p := k.prover(t, cpu.New(), prover.WithGnarkSolver()), k.prover(t, second)
				require.NoError(t, prover.CrossCheck(t.Context(), first, p, k.vk, full,
					gnarkbackend.WithProverHashToFieldFunction(sha512.New())))
				require.NoError(t, p.Precompute(t.Context()))
				proof, err := p.Prove(t.Context(), full)
				require.NoError(t, err)
				require.NoError(t, groth16.Verify(proof, k.vk, public))
				require.Error(t, groth16.Verify(proof, k.vk, otherPublic))
				_, err = p.Prove(t.Context(), wrong)
				require.ErrorContains(t, err, "is not satisfied")
			})
		}
	})
}

func TestOtherCurvesHaveTheirOwnTypes(t *testing.T) {
	testenv.GPU(t)
	k := newKeyedOn(t, ecc.BW6_761, testcircuits.OneCommitment)
	full, public := testcircuits.AssignOn(t, ecc.BW6_761, 3, 35)
	wrong, _ := testcircuits.AssignOn(t, ecc.BW6_761, 3, 36)
	defer prover.Release(k.pk)
	_, err := prover.Prove(k.ccs, k.pk, wrong)
	require.ErrorAs(t, err, new(*cs.UnsatisfiedConstraintError))

	p := k.prover(t, cpu.New())
	wires, err := prover.Solve[fr.Element](t.Context(), p, full)
	require.NoError(t, err)
	proof, err := prover.ProveWires(t.Context(), p, wires)
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof, k.vk, public))
}

// (-1, 0) has order two. Wire 0 is 1, so A would carry it, and with it one bit about the blinding.
func TestKeyWithAPointOfEvenOrderGivesNoProof(t *testing.T) {
	k := newKeyedOn(t, ecc.BLS12_377, testcircuits.Cubic)
	var orderTwo bls12377.G1Affine
	orderTwo.X.SetInt64(-1)
	require.True(t, orderTwo.IsOnCurve())
	a := &k.pk.(*native.ProvingKey).G1.A[0]
	a.Add(a, &orderTwo)
	full, _ := testcircuits.AssignOn(t, ecc.BLS12_377, 3, 35)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		_, err := k.prover(t, b).Prove(t.Context(), full)
		require.ErrorContains(t, err, "outside its subgroup")
	})
}
