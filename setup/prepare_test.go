package setup_test

import (
	"path/filepath"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// A flipped sign bit gives a point's negative, which passes every check of the point alone.
func TestPrepareFindsAnyChangedPoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for name, statement := range testcircuits.All {
		ccs := statement.Compile(t)
		provingKey, verifyingKey, err := groth16.Setup(ccs)
		require.NoError(t, err)
		pk, vk := provingKey.(*native.ProvingKey), verifyingKey.(*native.VerifyingKey)
		prepare := func() error { return setup.Prepare(t.Context(), path, ccs, pk, vk, setup.WithBackend(cpu.New())) }
		require.NoError(t, prepare(), name)

		inG1 := map[string][]bn254.G1Affine{"A": pk.G1.A, "K": pk.G1.K, "Z": pk.G1.Z, "the verifier's K": vk.G1.K}
		inG2 := map[string]*bn254.G2Affine{"B": &pk.G2.B[len(pk.G2.B)/2], "γ": &vk.G2.Gamma}
		if len(pk.CommitmentKeys) > 0 {
			inG1["basis"], inG1["knowledge"] = pk.CommitmentKeys[0].Basis, pk.CommitmentKeys[0].BasisExpSigma
			inG2["σ"] = &vk.CommitmentKeys[0].GSigmaNeg
		}
		for list, points := range inG1 {
			for _, i := range []int{0, len(points) - 1} {
				if p := &points[i]; !p.IsInfinity() {
					p.Neg(p)
					require.ErrorIs(t, prepare(), prover.ErrKeyMismatch, "%s: point %d of %s", name, i, list)
					p.Neg(p)
				}
			}
		}
		for list, p := range inG2 {
			p.Neg(p)
			require.ErrorIs(t, prepare(), prover.ErrKeyMismatch, "%s: %s", name, list)
			p.Neg(p)
		}
		if len(vk.PublicAndCommitmentCommitted) > 0 {
			hashed := vk.PublicAndCommitmentCommitted[0]
			vk.PublicAndCommitmentCommitted[0] = append(hashed, 1)
			require.ErrorContains(t, prepare(), "hashes other public inputs", name)
			vk.PublicAndCommitmentCommitted[0] = hashed
		}
		coefficients := ccs.(*cs.R1CS).Coefficients
		last := &coefficients[len(coefficients)-1]
		last.Double(last)
		require.ErrorIs(t, prepare(), prover.ErrKeyMismatch, "%s: a coefficient", name)
	}
}

func TestPrepareAcceptsSoundKeys(t *testing.T) {
	prepare := func(t *testing.T, id ecc.ID, statement testcircuits.Statement, b backend.Backend) {
		ccs := statement.CompileOn(t, id)
		pk, vk, err := groth16.Setup(ccs)
		require.NoError(t, err)
		require.NoError(t, setup.Prepare(t.Context(), filepath.Join(t.TempDir(), "file"), ccs, pk, vk, setup.WithBackend(b)))
	}
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) { prepare(t, id, testcircuits.OneCommitment, cpu.New()) })
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) { prepare(t, ecc.BN254, testcircuits.All["long rows"], b) })
}
