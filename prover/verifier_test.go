package prover_test

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/prover"
)

func TestSelfCheckAcceptsWhatGnarkDoes(t *testing.T) {
	for name, statement := range testcircuits.All {
		k := newKeyed(t, statement)
		p := k.prover(t, cpu.New(), prover.WithVerifyingKey(k.vk))
		require.NoError(t, k.proveAndVerify(t, p, 3), name)
		require.Same(t, k.vk, p.VerifyingKey())
	}
}

// Each of these leaves all points in their groups, so that only the pairings can tell.
func TestSelfCheckRefusesWhatGnarkDoes(t *testing.T) {
	for name, spoil := range map[string]func(*native.ProvingKey){
		"A":         func(pk *native.ProvingKey) { pk.G1.A[0] = pk.G1.Delta },
		"B":         func(pk *native.ProvingKey) { pk.G2.B[0] = pk.G2.Delta },
		"Z":         func(pk *native.ProvingKey) { pk.G1.Z[0] = pk.G1.Delta },
		"basis":     func(pk *native.ProvingKey) { pk.CommitmentKeys[1].Basis[0] = pk.G1.Delta },
		"knowledge": func(pk *native.ProvingKey) { pk.CommitmentKeys[1].BasisExpSigma[0] = pk.G1.Delta },
	} {
		k := newKeyed(t, testcircuits.All["many commitments"])
		spoil(k.pk.(*native.ProvingKey))
		unchecked := k.proveAndVerify(t, k.prover(t, cpu.New()), 3)
		require.Error(t, unchecked, name)
		require.NotErrorIs(t, unchecked, prover.ErrInvalidProof, name)
		require.ErrorIs(t, k.proveAndVerify(t, k.prover(t, cpu.New(), prover.WithVerifyingKey(k.vk)), 3), prover.ErrInvalidProof, name)
	}
}

func TestSelfCheckExposesTheKeyOfACircuitOfTheSameShape(t *testing.T) {
	k := newKeyed(t, func(api frontend.API, x, y frontend.Variable) error {
		api.AssertIsEqual(y, api.Add(api.Mul(x, x, x), x, 6))
		return nil
	})
	k.ccs = testcircuits.Statement(testcircuits.Cubic).Compile(t)
	require.ErrorIs(t, k.proveAndVerify(t, k.prover(t, cpu.New(), prover.WithVerifyingKey(k.vk)), 3), prover.ErrInvalidProof)
}

func TestVerifyingKeysThatDoNotFit(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	short := *k.vk.(*native.VerifyingKey)
	short.G1.K = short.G1.K[:1]
	for message, vk := range map[string]groth16.VerifyingKey{
		"is nil":                  nil,
		"is on bw6_761":           groth16.NewVerifyingKey(ecc.BW6_761),
		"not from the same setup": newKeyed(t, testcircuits.Cubic).vk,
		"has 0 public inputs":     &short,
	} {
		_, err := prover.New(k.ccs, k.pk, prover.WithBackend(cpu.New()), prover.WithVerifyingKey(vk))
		require.ErrorContains(t, err, message)
	}
}
