package prover_test

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func (k keyed) transformedProver(t *testing.T) *prover.Prover {
	t.Helper()
	p := k.prover(t, testenv.GPU(t))
	require.NoError(t, p.Precompute(residency.WithTransform(t.Context())))
	return p
}

func TestATransformedKeyChangesNoProof(t *testing.T) {
	check := func(t *testing.T, id ecc.ID, statement testcircuits.Statement) {
		k := newKeyedOn(t, id, statement)
		full, _ := testcircuits.AssignOn(t, id, 3, 35)
		require.NoError(t, prover.CrossCheck(t.Context(), k.prover(t, cpu.New()), k.transformedProver(t), k.vk, full))
	}
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) { check(t, id, testcircuits.OneCommitment) })
	for _, name := range []string{"cubic", "many commitments"} {
		t.Run(name, func(t *testing.T) { check(t, ecc.BN254, testcircuits.All[name]) })
	}
}

func TestATransformedKeyRefusesABadWitness(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	p := k.transformedProver(t)
	wrong, _ := testcircuits.Assign(t, 3, 36)
	_, err := p.Prove(t.Context(), wrong)
	require.ErrorAs(t, err, new(*cs.UnsatisfiedConstraintError))
	require.NoError(t, k.proveAndVerify(t, p, 3))
}

func TestCrossCheckNamesTheMSMOfATransformedKey(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	for stage, damage := range map[string]func(*native.ProvingKey){
		"MSM K": func(pk *native.ProvingKey) { pk.G1.K[0] = curve.BN254.G1.Generator },
		"MSM Z": func(pk *native.ProvingKey) { pk.G1.Z[0] = curve.BN254.G1.Generator },
	} {
		damaged := keyed{ccs: k.ccs, pk: groth16.NewProvingKey(ecc.BN254)}
		_, err := damaged.pk.ReadFrom(encode(t, k.pk))
		require.NoError(t, err)
		damage(damaged.pk.(*native.ProvingKey))
		requireMismatch(t, stage, k, damaged.transformedProver(t))
	}
}
