package cli_test

import (
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

func TestConvertGoesFromEveryFormToEveryOther(t *testing.T) {
	for _, c := range []struct {
		statement testcircuits.Statement
		forms     []string
	}{{testcircuits.Cubic, proofform.Names()}, {testcircuits.OneCommitment, strings.Fields("compressed raw calldata json")}} {
		t.Run("", func(t *testing.T) {
			workspace(t, c.statement)
			succeed(t, proveLine+" --backend cpu --public public --hash-to-field keccak256")
			for _, form := range c.forms {
				succeed(t, "convert --proof proof --public public --format "+form+" --out "+form+" --public-out public."+form)
				succeed(t, "verify --vk vk --hash-to-field keccak256 --proof "+form+" --public public."+form)
			}
			require.Equal(t, load(t, "proof"), load(t, "compressed"))
			require.Equal(t, load(t, "public"), load(t, "public.compressed"))
			for _, from := range c.forms {
				inputs := " --public public." + from
				if form, _ := proofform.ByName(from); form.ForContract {
					inputs = ""
				}
				for _, to := range c.forms {
					for _, key := range []string{"", " --vk vk --hash-to-field keccak256"} {
						succeed(t, "convert --out out --public-out out.public --proof "+from+" --format "+to+inputs+key)
						require.Equal(t, load(t, to), load(t, "out"), "%s to %s", from, to)
						require.Equal(t, load(t, "public."+to), load(t, "out.public"), "%s to %s", from, to)
					}
				}
			}
		})
	}
}

func TestConvertFindsTheCurve(t *testing.T) {
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		t.Chdir(t.TempDir())
		ccs := testcircuits.Statement(testcircuits.Cubic).CompileOn(t, id)
		pk, _, err := groth16.Setup(ccs)
		require.NoError(t, err)
		full, _ := testcircuits.AssignOn(t, id, 3, 35)
		proof, err := groth16.Prove(ccs, pk, full)
		require.NoError(t, err)
		save(t, "proof", proof)
		between := "raw"
		if id == ecc.BLS12_381 {
			between = "snarkjs"
		}
		succeed(t, "convert --proof proof --out between --format "+between)
		require.Equal(t, string(load(t, "proof")), succeed(t, "convert --proof between --format compressed --out -").stdout)
	})
}

func TestConvertRefuses(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	succeed(t, proveLine+" --backend cpu --public public")
	saveText(t, "other", `["36"]`)
	saveText(t, "cut", string(load(t, "proof")[:100]))
	saveText(t, "comma", `{"proof": "0x00", "input": ["1"],}`)
	saveText(t, "short", "0x12345678")
	require.Contains(t, succeed(t, "convert --proof proof --public public --format calldata --out call").stderr, "--hash-to-field")

	const line = "convert --out out --proof "
	fail(t, 1, "hashed with keccak256", line+"proof --public public --format calldata --vk vk")
	fail(t, 1, "the proof is invalid", line+"proof --public other --format raw --vk vk")
	fail(t, 1, "have no commitments", line+"proof --format snarkjs")
	fail(t, 1, "holds other public inputs", line+"call --public other --format raw")
	fail(t, 1, "no call of verifyProof", line+"short --format raw")
	fail(t, 1, "it is a gnark circuit", line+"circuit --format raw")
	fail(t, 1, "no proof on any supported curve", line+"cut --format raw")
	fail(t, 1, "its JSON is malformed", line+"comma --format raw")
	fail(t, 1, "--force", line+"proof --format raw --out pk")
	fail(t, 2, "would replace proof", line+"proof --format raw --out proof")
	fail(t, 2, "--public is required", line+"proof --format calldata")
	fail(t, 2, "--public is required", line+"proof --format raw --public-out inputs")
	fail(t, 2, "--circuit goes with --vk", line+"proof --format raw --circuit circuit")
	fail(t, 2, "format", line+"proof")
}
