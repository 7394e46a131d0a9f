package setup_test

import (
	"bytes"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func TestKeysServeGnarksProverAndOurs(t *testing.T) {
	statements := map[string]testcircuits.Statement{
		"one constraint": func(api frontend.API, x, y frontend.Variable) error {
			api.AssertIsEqual(api.Add(x, 32), y)
			return nil
		},
	}
	for _, name := range []string{"cubic", "many commitments", "lookups", "long rows"} {
		statements[name] = testcircuits.All[name]
	}
	full, public := testcircuits.Satisfy(t, 3)
	_, otherPublic := testcircuits.Satisfy(t, 4)
	for name, statement := range statements {
		t.Run(name, func(t *testing.T) {
			ccs := statement.Compile(t)
			gnarksKey, gnarksVK, err := groth16.Setup(ccs)
			require.NoError(t, err)
			testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
				pk, vk, err := setup.Setup(ccs, setup.WithBackend(b))
				require.NoError(t, err)
				require.Equal(t, shape(gnarksKey, gnarksVK), shape(pk, vk))

				// Reading checks that every point is in its subgroup.
				var file bytes.Buffer
				_, err = pk.WriteTo(&file)
				require.NoError(t, err)
				read := groth16.NewProvingKey(ecc.BN254)
				_, err = read.ReadFrom(&file)
				require.NoError(t, err)
				for _, key := range []groth16.ProvingKey{pk, read} {
					proof, err := groth16.Prove(ccs, key, full)
					require.NoError(t, err)
					require.NoError(t, groth16.Verify(proof, vk, public))
					require.Error(t, groth16.Verify(proof, vk, otherPublic))
				}

				p, err := prover.New(ccs, pk, prover.WithBackend(b))
				require.NoError(t, err)
				defer func() { require.NoError(t, p.Close()) }()
				proof, err := p.Prove(t.Context(), full)
				require.NoError(t, err)
				require.NoError(t, groth16.Verify(proof, vk, public))
			})
		})
	}
}

func TestEveryCurve(t *testing.T) {
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		ccs := testcircuits.All["many commitments"].CompileOn(t, id)
		full, public := testcircuits.AssignOn(t, id, 3, 35)
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			if id == ecc.BW6_761 && b.Name() == "cuda" && !testenv.OnCard() {
				t.Skip("slow to emulate, and the conformance suite has this curve's kernels")
			}
			pk, vk, err := setup.Setup(ccs, setup.WithBackend(b))
			require.NoError(t, err)
			proof, err := groth16.Prove(ccs, pk, full)
			require.NoError(t, err)
			require.NoError(t, groth16.Verify(proof, vk, public))
		})
	})
}

// shape is all of a pair of keys that does not depend on the secrets.
func shape(key groth16.ProvingKey, verifying groth16.VerifyingKey) []any {
	pk, vk := key.(*native.ProvingKey), verifying.(*native.VerifyingKey)
	return []any{
		pk.Domain, pk.InfinityA, pk.InfinityB, pk.NbInfinityA, pk.NbInfinityB, pk.NbG1(), pk.NbG2(),
		len(pk.CommitmentKeys), len(vk.CommitmentKeys), vk.NbG1(), vk.PublicAndCommitmentCommitted,
	}
}

// Equal secrets would go unnoticed by any proof, and would let a prover forge.
func TestSecretsAreFreshAndDistinct(t *testing.T) {
	ccs := testcircuits.All["many commitments"].Compile(t)
	gpu := testenv.GPU(t)
	_, _, g1, g2 := bn254.Generators()
	inG1, inG2 := map[bn254.G1Affine]bool{g1: true, {}: true}, map[bn254.G2Affine]bool{g2: true, {}: true}
	for range 2 {
		key, verifying, err := setup.Setup(ccs, setup.WithBackend(gpu))
		require.NoError(t, err)
		pk, vk := key.(*native.ProvingKey), verifying.(*native.VerifyingKey)
		inG1[pk.G1.Alpha], inG1[pk.G1.Beta], inG1[pk.G1.Delta], inG1[pk.G1.A[0]] = true, true, true, true
		inG2[vk.G2.Beta], inG2[vk.G2.Delta], inG2[vk.G2.Gamma], inG2[vk.CommitmentKeys[0].G] = true, true, true, true
		for _, c := range vk.CommitmentKeys {
			inG2[c.GSigmaNeg] = true
		}
	}
	require.Len(t, inG1, 2+2*4)
	require.Len(t, inG2, 2+2*(4+4))
}

func TestDeviceIsWipedAfterSuccessAndFailure(t *testing.T) {
	driver := testenv.Emulate(t)
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(t)
	gpu := setup.WithBackend(testenv.GPU(t))
	const never = 1 << 30
	driver.FailCall(never, testenv.UnknownError)
	_, _, err := setup.Setup(ccs, gpu)
	calls := never - driver.FailCall(0, 0)
	require.NoError(t, err)
	require.Zero(t, driver.LiveObjects())
	require.Zero(t, driver.UnwipedFrees())

	for call := 1; call < calls/2; call += 13 {
		driver.FailCall(call, testenv.UnknownError)
		pk, vk, err := setup.Setup(ccs, gpu)
		require.ErrorContains(t, err, "CUDA error 999", "call %d", call)
		require.Nil(t, pk)
		require.Nil(t, vk)
		require.Zero(t, driver.LiveObjects(), "call %d", call)
		require.Zero(t, driver.UnwipedFrees(), "call %d", call)
	}
}

func TestCircuitsOfTheWrongKind(t *testing.T) {
	gpu := setup.WithBackend(testenv.GPU(t))
	circuit := testcircuits.Statement(testcircuits.Cubic).Circuit
	plonk, err := frontend.Compile(ecc.BN254.ScalarField(), scs.NewBuilder, circuit())
	require.NoError(t, err)
	_, _, err = setup.Setup(plonk, gpu)
	require.ErrorContains(t, err, "PLONK")

	_, _, err = setup.Setup(nil, gpu)
	require.ErrorContains(t, err, "is nil")
}
