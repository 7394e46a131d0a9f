package cli_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	recursive "github.com/consensys/gnark/std/recursion/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/internal/testing/testrecursion"
)

// innerWorkspace is workspace on any curve.
func innerWorkspace(t *testing.T, statement testcircuits.Statement, on ecc.ID) groth16.VerifyingKey {
	t.Helper()
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	ccs := statement.CompileOn(t, on)
	pk, vk, err := groth16.Setup(ccs)
	require.NoError(t, err)
	full, _ := testcircuits.AssignOn(t, on, 3, 35)
	for name, object := range map[string]io.WriterTo{"circuit": ccs, "witness": full, "pk": pk, "vk": vk} {
		save(t, name, object)
	}
	return vk
}

func TestAProofWithACommitmentVerifiesInsideACircuit(t *testing.T) {
	vk := innerWorkspace(t, testcircuits.OneCommitment, ecc.BLS12_377)
	const hash, verify = " --hash-to-field recursion-bw6_761", "verify --vk vk --proof proof --public public"
	succeed(t, "prepare --circuit circuit --key pk --vk vk --out file --backend cpu")
	for _, name := range backends() {
		for _, line := range []string{proveLine + " --vk vk --solver gnark", "--key file --witness witness --out proof"} {
			succeed(t, line+" --public public --backend "+name+hash)
			require.NoError(t, testrecursion.Verify(t, vk, load(t, "proof"), load(t, "public")))
		}
	}
	if len(backends()) > 1 {
		succeed(t, "crosscheck --key file --witness witness"+hash)
	}
	succeed(t, verify+hash)
	fail(t, 1, "its commitments were hashed with gnark here: if the prover had another --hash-to-field, pass the same", verify)

	succeed(t, proveLine+" --backend cpu --hash-to-field recursion-bn254")
	require.Error(t, testrecursion.Verify(t, vk, load(t, "proof"), load(t, "public")))
}

// The outer field may be larger than the inner one or smaller, and the hash is shorter than both.
func TestEachPairOfCurvesHashesAsGnarkDoes(t *testing.T) {
	testcircuits.EachCurve(t, func(t *testing.T, inner ecc.ID) {
		for _, statement := range []string{"one commitment", "many commitments"} {
			vk := innerWorkspace(t, testcircuits.All[statement], inner)
			_, public := testcircuits.AssignOn(t, inner, 3, 35)
			for _, outer := range curve.All {
				hash := " --hash-to-field recursion-" + outer.ID.String()
				report := succeed(t, proveLine+" --public public --backend cpu --skip-key-check"+hash).stderr
				require.Equal(t, statement == "many commitments", strings.Contains(report, "takes one commitment, and the circuit has 4"))
				proof := groth16.NewProof(inner)
				_, err := proof.ReadFrom(bytes.NewReader(load(t, "proof")))
				require.NoError(t, err)
				require.NoError(t, groth16.Verify(proof, vk, public, recursive.GetNativeVerifierOptions(outer.ID.ScalarField(), inner.ScalarField())), hash)
				succeed(t, "verify --vk vk --proof proof --public public"+hash)
			}
		}
	})
}

func TestEthereumRefusesAHashForRecursion(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	succeed(t, proveLine+" --format calldata --backend cpu")
	for _, line := range []string{
		proveLine + " --format calldata", proveLine + " --format json", proveLine + " --format snarkjs-calldata",
		"solidity --vk vk --out Verifier.sol", "verify --vk vk --proof proof",
	} {
		fail(t, 2, "recursion-bn254 is for a verifier inside a circuit, and no Solidity verifier has it", line+" --hash-to-field recursion-bn254")
	}
	fail(t, 2, "no Solidity verifier has gnark's default", "solidity --vk vk --out Verifier.sol --hash-to-field gnark")
	fail(t, 2, "recursion-bls12_377, recursion-bw6_761", proveLine+" --hash-to-field recursion")
}
