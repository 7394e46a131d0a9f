package prover_test

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestBadWitnesses(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	wrong, public := testcircuits.Assign(t, 3, 36)
	foreign, err := frontend.NewWitness(&testcircuits.Circuit{X: 3, Y: 35}, ecc.BLS12_381.ScalarField())
	require.NoError(t, err)
	_, want := groth16.Prove(k.ccs, k.pk, wrong)
	var gnarks *cs.UnsatisfiedConstraintError
	require.ErrorAs(t, want, &gnarks)

	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		p := k.prover(t, b)
		proof, err := p.Prove(t.Context(), wrong)
		var ours *cs.UnsatisfiedConstraintError
		require.ErrorAs(t, err, &ours)
		require.Equal(t, gnarks.CID, ours.CID)
		require.Nil(t, proof)

		for message, w := range map[string]witness.Witness{
			"it has 1 values, and the circuit takes 2 (1 public, 1 secret)": public,
			"not in the circuit's field":                                    foreign,
			"the witness is nil":                                            nil,
		} {
			_, err = p.Prove(t.Context(), w)
			require.ErrorContains(t, err, message)
		}
		require.NoError(t, k.proveAndVerify(t, p, 3))
	})
}

func swapFirstMark(mask []bool) {
	for i := range mask {
		if mask[i] != mask[0] {
			mask[0], mask[i] = mask[i], mask[0]
			return
		}
	}
}

func TestKeysThatDoNotFit(t *testing.T) {
	for message, damage := range map[string]func(*native.ProvingKey){
		"points in G1.A":          func(pk *native.ProvingKey) { pk.G1.A = pk.G1.A[1:] },
		"points in G2.B":          func(pk *native.ProvingKey) { pk.G2.B = nil },
		"points in G1.K":          func(pk *native.ProvingKey) { pk.G1.K = append(pk.G1.K, pk.G1.Alpha) },
		"points in G1.Z":          func(pk *native.ProvingKey) { pk.G1.Z = pk.G1.Z[1:] },
		"0's BasisExpSigma":       func(pk *native.ProvingKey) { pk.CommitmentKeys[0].BasisExpSigma = nil },
		"1 commitments":           func(pk *native.ProvingKey) { pk.CommitmentKeys = nil },
		"infinity masks have":     func(pk *native.ProvingKey) { pk.InfinityB = pk.InfinityB[1:] },
		"wire 0 in A":             func(pk *native.ProvingKey) { swapFirstMark(pk.InfinityA) },
		"wire 0 in B":             func(pk *native.ProvingKey) { swapFirstMark(pk.InfinityB) },
		"key's domain 2 points":   func(pk *native.ProvingKey) { pk.Domain.Cardinality = 2 },
		"key's domain 100 points": func(pk *native.ProvingKey) { pk.Domain.Cardinality = 100 },
		"not gnark's domain":      func(pk *native.ProvingKey) { pk.Domain.Generator = pk.Domain.GeneratorInv },
		"masks have 0 and 0":      func(pk *native.ProvingKey) { *pk = native.ProvingKey{} },
	} {
		k := newKeyed(t, testcircuits.OneCommitment)
		damage(k.pk.(*native.ProvingKey))
		_, err := prover.New(k.ccs, k.pk, prover.WithBackend(cpu.New()))
		require.ErrorIs(t, err, prover.ErrKeyMismatch)
		require.ErrorContains(t, err, message)
	}
}

func TestDamagedPointsGiveNoProof(t *testing.T) {
	for message, damage := range map[string]func(*native.ProvingKey){
		"off the curve": func(pk *native.ProvingKey) { pk.G2.B[0].X.A0.SetOne() },
		"A at infinity": func(pk *native.ProvingKey) {
			pk.G1.Alpha, pk.G1.A = bn254.G1Affine{}, make([]bn254.G1Affine, len(pk.G1.A))
		},
	} {
		k := newKeyed(t, testcircuits.Cubic)
		damage(k.pk.(*native.ProvingKey))
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			require.ErrorContains(t, k.proveAndVerify(t, k.prover(t, b), 3), message)
		})
	}
}

func TestCircuitsAndKeysOfTheWrongKind(t *testing.T) {
	testenv.GPU(t) // Prove looks for a driver, and the answer lasts for the process.
	k := newKeyed(t, testcircuits.Cubic)
	full, _ := testcircuits.Satisfy(t, 3)
	compile := func(id ecc.ID, builder frontend.NewBuilder) constraint.ConstraintSystem {
		ccs, err := frontend.Compile(id.ScalarField(), builder, testcircuits.Statement(testcircuits.Cubic).Circuit())
		require.NoError(t, err)
		return ccs
	}
	damaged := func(damage func(*cs.R1CS)) constraint.ConstraintSystem {
		ccs := compile(ecc.BN254, r1cs.NewBuilder).(*cs.R1CS)
		damage(ccs)
		return ccs
	}
	for message, in := range map[string]keyed{
		"the key is on bn254 and the circuit on bls12_381": {ccs: compile(ecc.BLS12_381, r1cs.NewBuilder), pk: k.pk},
		"the key is on bw6_761 and the circuit on bn254":   {ccs: k.ccs, pk: groth16.NewProvingKey(ecc.BW6_761)},
		"compiled for PLONK":                               {ccs: compile(ecc.BN254, scs.NewBuilder), pk: k.pk},
		"system is empty":                                  {ccs: groth16.NewCS(ecc.BN254), pk: k.pk},
		"system is nil":                                    {ccs: (*cs.R1CS)(nil), pk: k.pk},
		"key is nil":                                       {ccs: k.ccs},
		"constraint #0 has wire 1000":                      {ccs: damaged(func(s *cs.R1CS) { s.CallData[5] = 1000 }), pk: k.pk},
		"do not start with 0, 1":                           {ccs: damaged(func(s *cs.R1CS) { s.Coefficients[1].SetUint64(7) }), pk: k.pk},
		"damaged circuit: constraint #0 has call data":     {ccs: damaged(func(s *cs.R1CS) { s.CallData = nil }), pk: k.pk},
	} {
		_, err := prover.Prove(in.ccs, in.pk, full)
		require.ErrorContains(t, err, message)
	}

	_, err := prover.New(k.ccs, k.pk, prover.WithBackend(struct{ backend.Backend }{cpu.New()}))
	require.ErrorContains(t, err, "is not a back end")
}
