package cli_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestAnEVMAcceptsProofs(t *testing.T) {
	call := testenv.EVM(t)
	for _, c := range []struct {
		statement testcircuits.Statement
		flags     string
	}{{testcircuits.Cubic, ""}, {testcircuits.OneCommitment, ""}, {testcircuits.OneCommitment, " --hash-to-field sha256"}} {
		t.Run("", func(t *testing.T) {
			workspace(t, c.statement)
			succeed(t, "solidity --vk vk --out Verifier.sol"+c.flags)
			succeed(t, proveLine+" --vk vk --format calldata"+c.flags)
			otherInput := bytes.Replace(load(t, "proof"), []byte(strings.Repeat("0", 62)+"23"), []byte(strings.Repeat("0", 62)+"24"), 1)
			save(t, "wrong", bytes.NewBuffer(otherInput))
			require.Equal(t, "accepted\nrefused\n", call("Verifier.sol", "proof", "wrong"))
		})
	}
}

func TestEachContractAcceptsItsOwnForm(t *testing.T) {
	call := testenv.EVM(t)
	tool, _ := testenv.CircomTools(t)
	circomWorkspace(t)
	tool("snarkjs", "zkey", "export", "solidityverifier", "circuit.zkey", "snarkjs.sol")
	succeed(t, "solidity --vk circuit.zkey --out gnark.sol")
	const line = "--key circuit.zkey --witness witness.wtns --format "
	require.Contains(t, succeed(t, line+"calldata --out gnark").stderr, "--format snarkjs-calldata")
	succeed(t, line+"snarkjs-calldata --out snarkjs")
	saveText(t, "wrong", strings.TrimSuffix(string(load(t, "snarkjs")), "23\n")+"24")
	require.Equal(t, "accepted\nrefused\nrefused\n", call("snarkjs.sol", "snarkjs", "wrong", "gnark"))
	require.Equal(t, "accepted\nrefused\n", call("gnark.sol", "gnark", "snarkjs"))
}

func TestProofAsJSON(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	succeed(t, proveLine+" --format json --backend cpu --public public")
	var call struct {
		Proof                      string
		Input, Points, Commitments []string
		Knowledge                  []string `json:"commitment_pok"`
	}
	require.NoError(t, json.Unmarshal(load(t, "proof"), &call))
	require.Equal(t, []string{"0x" + strings.Repeat("0", 62) + "23"}, call.Input)
	join := func(words []string) string { return strings.ReplaceAll(strings.Join(words, ""), "0x", "") }
	require.Equal(t, call.Proof, "0x"+join(call.Points)+join(call.Commitments)+join(call.Knowledge))

	raw, err := hex.DecodeString(join(call.Points) + "00000001" + join(call.Commitments) + join(call.Knowledge))
	require.NoError(t, err)
	save(t, "raw", bytes.NewBuffer(raw))
	const verify = "verify --vk vk --proof raw --public public"
	succeed(t, verify+" --hash-to-field keccak256")
	fail(t, 1, "the proof is invalid", verify)
}

func TestWhatEthereumCannotVerify(t *testing.T) {
	workspace(t, testcircuits.All["many commitments"])
	fail(t, 1, "at most one commitment, and the circuit has 4", "solidity --vk vk --out Verifier.sol")
	fail(t, 1, "at most one commitment", proveLine+" --format calldata")
	fail(t, 1, "takes no commitments", proveLine+" --format snarkjs-calldata")
	fail(t, 2, "choose keccak256 or sha256", proveLine+" --format json --hash-to-field gnark")
	save(t, "circuit", testcircuits.Statement(testcircuits.Cubic).CompileOn(t, ecc.BLS12_381))
	succeed(t, "setup --circuit circuit --key pk --vk vk --force --backend cpu")
	fail(t, 1, "is for bn254, and the circuit is on bls12_381", "solidity --vk vk --out Verifier.sol")
}
