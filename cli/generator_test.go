package cli_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// productWorkspace also has cubic.zkey and cubic.r1cs, of another circuit of the same size, and bls.zkey.
func productWorkspace(t *testing.T) {
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	cubic := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	testcircom.SaveProduct(t, ".", map[string][]byte{
		"assert.json": []byte(testcircom.AssertingInput), "endless.json": []byte(testcircom.EndlessInput),
		"cubic.zkey": cubic.Zkey, "cubic.r1cs": cubic.R1CS, "bls.zkey": testcircom.New(t, ecc.BLS12_381, testcircuits.Cubic).Zkey,
	})
}

func TestSnarkjsFormsWithTheirDefaults(t *testing.T) {
	productWorkspace(t)
	require.Contains(t, succeed(t, "setup --circuit circuit.r1cs --key circuit_final.zkey --vk verification_key.json").stderr, "for development only")
	for _, line := range []string{"wtns calculate", "wc", "wc circuit.graph"} {
		require.Equal(t, outcome{}, succeed(t, line))
		require.Equal(t, testcircom.ProductWitness(), load(t, "witness.wtns"))
		saveText(t, "witness.wtns", "")
	}
	succeed(t, "wc")
	for _, line := range []string{"wtns check", "wchk", "wchk circuit.r1cs input.json --generator circuit.wasm"} {
		require.Equal(t, outcome{stdout: "WITNESS IS CORRECT: it satisfies all 2 constraints\n"}, succeed(t, line))
	}
	for _, line := range []string{"zkey export verificationkey", "zkev"} {
		require.Equal(t, outcome{}, succeed(t, line))
		require.Equal(t, load(t, "verification_key.json"), load(t, "circuit_vk.json"))
	}
	for _, line := range []string{"groth16 fullprove", "g16f", "g16i input.json circuit.graph", "g16p circuit_final.zkey input.json --generator circuit.wasm"} {
		require.Equal(t, outcome{}, succeed(t, line))
		require.JSONEq(t, `["72"]`, string(load(t, "public.json")))
		succeed(t, "groth16 verify")
		require.NoError(t, os.Remove("proof.json"))
	}
	require.Equal(t, outcome{stderr: "quotient 3\n"}, succeed(t, "wc --log"))
	require.Equal(t, outcome{stderr: "quotient 3\n"}, succeed(t, "g16f --log"))
	require.Equal(t, outcome{stdout: string(testcircom.ProductWitness())}, succeed(t, "wc circuit.wasm input.json -"))
}

func TestMistakesWithGenerators(t *testing.T) {
	productWorkspace(t)
	succeed(t, "wc")
	for line, message := range map[string]string{
		"wc circuit.wasm assert.json":                                 "assert.json: " + testcircom.AssertText,
		"wc input.json circuit.wasm":                                  "read input.json as a witness generator",
		"wc circuit.wasm witness.wtns input.json":                     "it is a .wtns file",
		"wc circuit.wasm input.json input.json":                       "would replace input.json",
		"wc circuit.wasm input.json circuit.zkey":                     "pass --force",
		"wc missing.wasm":                                             "no such file",
		"g16f assert.json circuit.wasm circuit.zkey":                  testcircom.AssertText,
		"g16f circuit.wasm input.json circuit.zkey":                   "read input.json as a witness generator",
		"g16f input.json circuit.zkey circuit.wasm":                   "read circuit.wasm as a .zkey file: it is a .wasm file",
		"g16f witness.wtns circuit.wasm circuit.zkey":                 "it is a .wtns file",
		"g16f input.json circuit.wasm bls.zkey":                       "circuit.wasm calculates 5 wires on bn254, and 5 on bls12_381 are expected",
		"g16f input.json circuit.wasm cubic.zkey":                     "circuit.wasm is another circuit's",
		"g16f input.json circuit.graph cubic.zkey":                    "A graph has no asserts",
		"g16p circuit.zkey input.json":                                "pass the circuit's .wasm as --generator",
		"wchk cubic.r1cs":                                             "WITNESS IS NOT CORRECT: witness.wtns: invalid witness: constraint #",
		"wchk witness.wtns circuit.r1cs":                              "read witness.wtns as a .r1cs file",
		"zkev circuit.r1cs":                                           "it is circom's .r1cs file",
		"zkev circuit.zkey cubic.zkey":                                "pass --force",
		"setup --circuit circuit.wasm --key a --vk b":                 "it is a .wasm file",
		"prepare --key bls.zkey --generator circuit.wasm --out a":     "5 on bls12_381 are expected",
		"prepare --key circuit.zkey --generator circuit.r1cs --out a": "read circuit.r1cs as a witness generator",
		// A failure in loading the key ends the generator, which would not end by itself.
		"g16f endless.json circuit.wasm circuit.zkey --circuit cubic.r1cs": "the .r1cs has",
	} {
		require.NotContains(t, fail(t, 1, message, line).stderr, "777")
	}
	fail(t, 2, "would replace circuit.wasm", "--key circuit.zkey --generator circuit.wasm --witness input.json --out circuit.wasm --force")
	fail(t, 2, "would replace circuit.wasm", "prepare --key circuit.zkey --generator circuit.wasm --out circuit.wasm --force")
	fail(t, 2, "leave out --format", "setup --circuit circuit.r1cs --key a --vk b --format raw")
	fail(t, 2, "--generator is required", "bench fullprove --key circuit.zkey input.json")
	fail(t, 2, "leave out --curve and --gnark", "bench fullprove --key circuit.zkey --generator circuit.wasm --gnark input.json")
	fail(t, 2, "choose calculate or check", "wtns")

	workspace(t, testcircuits.Cubic)
	fail(t, 2, "this one is gnark's", proveLine+" --generator circuit.wasm")
	fail(t, 2, "this one is gnark's", "prepare --circuit circuit --key pk --generator circuit.wasm --out a")
}

func TestAPreparedFileWithAGenerator(t *testing.T) {
	productWorkspace(t)
	for source, name := range map[string]string{"wasm": "circuit.wasm", "graph": "circuit.graph"} {
		require.Regexp(t, "generator +compiled\n", succeed(t, "prepare --key circuit.zkey --out prepared --generator "+name).stderr)
		require.Regexp(t, "format version +2\n(?s:.*)generator +compiled\ngenerator source +"+source, succeed(t, "inspect prepared").stdout)
		require.Regexp(t, "circom witness generator\nencoding +"+source+"\ncurve +bn254\nwires +5", succeed(t, "inspect "+name).stdout)

		methods := map[string]string{"--key prepared": "compiled", "--key circuit.zkey --generator " + name: "compiled"}
		if source == "wasm" {
			methods["--key circuit.zkey --generator "+name] = "interpreted"
			methods["--key prepared --log"] = "wazero, because the circuit's log is asked for"
		}
		for key, method := range methods {
			o := succeed(t, key+" --witness input.json --out proof.json --public public.json --json")
			require.Regexp(t, `calculate witness +\d`, o.stderr)
			var result struct {
				Generator string
				Stages    map[string]float64 `json:"stages_ms"`
			}
			require.NoError(t, json.Unmarshal([]byte(o.stdout), &result))
			require.Equal(t, method, result.Generator)
			require.Contains(t, result.Stages, "calculate witness")
			succeed(t, "g16v circuit.zkey")
		}
		succeed(t, "wc prepared")
		require.Equal(t, testcircom.ProductWitness(), load(t, "witness.wtns"))
		require.NotContains(t, succeed(t, "--key prepared --witness witness.wtns --out proof.json").stderr, "generator")
		require.Equal(t, outcome{}, succeed(t, "prepared input.json proof.json public.json"))
	}
	require.Regexp(t, "(?s)fullprove input.json: .*solve.*generator: compiled\n", succeed(t, "bench fullprove --key prepared --runs 1 input.json").stdout)
	if len(backends()) > 1 {
		succeed(t, "crosscheck --key prepared --witness input.json")
	}
	succeed(t, "prepare --key circuit.zkey --out prepared")
	require.Regexp(t, "generator +none", succeed(t, "inspect prepared").stdout)
	fail(t, 1, "prepared with no witness generator", "wc prepared")
}

func TestTheCircomExamplesFilesBelongTogether(t *testing.T) {
	t.Chdir(testenv.Root(t) + "/examples/circom")
	require.Equal(t, string(load(t, "witness.wtns")), succeed(t, "wc circuit.wasm input.json -").stdout)
	succeed(t, "g16f input.json circuit.wasm circuit.zkey --backend cpu", os.DevNull, os.DevNull)
}
