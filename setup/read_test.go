package setup_test

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func encode(t *testing.T, object io.WriterTo) []byte {
	var encoded bytes.Buffer
	_, err := object.WriteTo(&encoded)
	require.NoError(t, err)
	return encoded.Bytes()
}

func TestDecodeKeyGivesWhatGnarkWrote(t *testing.T) {
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		pk, vk, err := groth16.Setup(testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, id))
		require.NoError(t, err)
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			for name, format := range gnarkfile.KeyFormats {
				opts := []setup.Option{setup.WithBackend(b)}
				if name != "compressed" && !testenv.OnCard() {
					opts = append(opts, setup.WithoutChecks()) // They are slow to emulate.
				}
				got, rest, err := setup.DecodeKey(t.Context(), append(encode(t, format(pk)), encode(t, vk)...), opts...)
				require.NoError(t, err, name)
				require.Equal(t, encode(t, pk), encode(t, got), name)
				require.Equal(t, encode(t, vk), rest, name)
			}
		})
	})
}

func TestBadPointsAreNamed(t *testing.T) {
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(t)
	var outside bn254.G2Affine
	jacobian := bn254.GeneratePointNotInG2(bn254.E2{A0: [4]uint64{5}})
	outside.FromJacobian(&jacobian)
	for message, damage := range map[string]func(*native.ProvingKey){
		"in G2.B, point 1 is outside the subgroup":                  func(pk *native.ProvingKey) { pk.G2.B[1] = outside },
		"in G2.Delta, point 0 is outside the subgroup":              func(pk *native.ProvingKey) { pk.G2.Delta = outside },
		"in G1.B, point 0 is off the curve":                         func(pk *native.ProvingKey) { pk.G1.B[0].Y.SetOne() },
		"in commitment 0's BasisExpSigma, point 0 is off the curve": func(pk *native.ProvingKey) { pk.CommitmentKeys[0].BasisExpSigma[0].X.SetOne() },
	} {
		pk, vk, err := groth16.Setup(ccs)
		require.NoError(t, err)
		damage(pk.(*native.ProvingKey))
		vk.(*native.VerifyingKey).G2.Delta = pk.(*native.ProvingKey).G2.Delta
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			for _, format := range []string{"raw", "dump"} {
				data := encode(t, gnarkfile.KeyFormats[format](pk))
				_, _, err := setup.DecodeKey(t.Context(), data, setup.WithBackend(b))
				require.EqualError(t, err, message)
				_, _, err = setup.DecodeKey(t.Context(), data, setup.WithBackend(b), setup.WithoutChecks())
				require.NoError(t, err)
			}
			path := filepath.Join(t.TempDir(), "file")
			require.ErrorContains(t, setup.Prepare(t.Context(), path, ccs, pk, vk, setup.WithBackend(b)), message)
			require.NoFileExists(t, path)
		})
	}
}

func TestDecodingCanBeCancelled(t *testing.T) {
	pk, err := groth16.DummySetup(testcircuits.Statement(testcircuits.Cubic).Compile(t))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = setup.DecodeKey(ctx, encode(t, pk), setup.WithBackend(testenv.GPU(t)))
	require.ErrorIs(t, err, context.Canceled)
}

// ceremony has one contribution to each phase.
func ceremony(t *testing.T, ccs *cs.R1CS) (groth16.ProvingKey, groth16.VerifyingKey) {
	size := ecc.NextPowerOfTwo(uint64(ccs.GetNbConstraints()))
	first := mpcsetup.NewPhase1(size)
	first.Contribute()
	commons, err := mpcsetup.VerifyPhase1(size, []byte("first beacon"), first)
	require.NoError(t, err)
	var second mpcsetup.Phase2
	second.Initialize(ccs, &commons)
	second.Contribute()
	pk, vk, err := mpcsetup.VerifyPhase2(ccs, &commons, []byte("second beacon"), &second)
	require.NoError(t, err)
	return pk, vk
}

func TestCeremonyAndDummyKeys(t *testing.T) {
	full, public := testcircuits.Satisfy(t, 3)
	for _, name := range []string{"cubic", "one commitment", "many commitments"} {
		ccs := testcircuits.All[name].Compile(t)
		pk, vk := ceremony(t, ccs.(*cs.R1CS))
		dummy, err := groth16.DummySetup(ccs)
		require.NoError(t, err)
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			for key, vk := range map[groth16.ProvingKey]groth16.VerifyingKey{pk: vk, dummy: nil} {
				read, _, err := setup.DecodeKey(t.Context(), encode(t, key), setup.WithBackend(b))
				require.NoError(t, err, name)
				path := filepath.Join(t.TempDir(), "file")
				require.NoError(t, setup.Prepare(t.Context(), path, ccs, read, vk, setup.WithBackend(b), setup.WithoutChecks()), name)
				p, err := prover.Open(path, prover.WithBackend(b))
				require.NoError(t, err, name)
				proof, err := p.Prove(t.Context(), full)
				require.NoError(t, err, name)
				if require.NoError(t, p.Close()); vk != nil {
					require.NoError(t, groth16.Verify(proof, vk, public), name)
				}
			}
		})
	}
}
