package cli_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func circomWorkspace(t *testing.T) testcircom.Files {
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	files.Save(t, ".")
	return files
}

func TestRapidsnarksForm(t *testing.T) {
	files := circomWorkspace(t)
	const outputs = " proof.json public.json"
	for line, message := range map[string]string{
		"circuit.zkey wrong.wtns" + outputs:                        "it does not satisfy the circuit",
		"circuit.zkey wrong.wtns --circuit circuit.r1cs" + outputs: "constraint #" + strconv.Itoa(files.Broken) + " is not satisfied",
		"witness.wtns circuit.zkey" + outputs:                      "it is a .wtns file",
		"missing.zkey witness.wtns" + outputs:                      "no such file",
		"circuit.zkey missing.wtns" + outputs:                      "no such file",
		"circuit.zkey witness.wtns proof.json":                     "expected four paths",
		"circuit.zkey witness.wtns proof.json circuit.zkey":        "would replace circuit.zkey",
	} {
		require.Equal(t, 1, strings.Count(fail(t, 1, message, line).stderr, "\n"), line)
	}
	fail(t, 2, "leave out --out", "circuit.zkey witness.wtns --out x"+outputs)
	fail(t, 2, "did you mean verify", "verfy")

	require.Equal(t, outcome{}, succeed(t, "circuit.zkey witness.wtns"+outputs))
	require.JSONEq(t, `["35"]`, string(load(t, "public.json")))
	succeed(t, "verify --vk circuit.zkey --proof proof.json --public public.json")
}

func TestSnarkjsForm(t *testing.T) {
	circomWorkspace(t)
	fail(t, 1, "circuit_final.zkey", "groth16 prove")
	require.NoError(t, os.Rename("circuit.zkey", "circuit_final.zkey"))
	require.Equal(t, outcome{}, succeed(t, "groth16 prove"))
	fail(t, 1, "verification_key.json", "groth16 verify")
	require.Contains(t, succeed(t, "groth16 verify circuit_final.zkey").stdout, "OK!")

	require.Contains(t, succeed(t, "g16p -v circuit_final.zkey witness.wtns other.json").stderr, "back end")
	require.NoError(t, os.WriteFile("36.json", []byte(`["36"]`), 0o600))
	succeed(t, "g16v circuit_final.zkey public.json other.json")
	fail(t, 1, "the proof is invalid", "g16v circuit_final.zkey 36.json")
	fail(t, 2, "at most 3", "groth16 verify a b c d")
}

func TestCircomFilesWithFlags(t *testing.T) {
	circomWorkspace(t)
	require.NoError(t, os.WriteFile("witness.json", []byte(`["1", "35", "3", "9", "27"]`), 0o600))
	succeed(t, "prepare --key circuit.zkey --circuit circuit.r1cs --out prepared")
	fail(t, 2, "leave out --vk", "prepare --key circuit.zkey --vk circuit.zkey --out other")
	fail(t, 1, "is not satisfied", "--key prepared --witness wrong.wtns --out proof")
	for _, line := range []string{"--key circuit.zkey --witness witness.json --format raw", "--key prepared --witness witness.wtns"} {
		require.NotContains(t, succeed(t, line+" --out proof --public public").stderr, "warning")
		succeed(t, "verify --vk prepared --proof proof --public public")
	}
	if len(backends()) > 1 {
		succeed(t, "crosscheck --key circuit.zkey --witness witness.wtns")
	}
	for name, want := range map[string]string{
		"circuit.zkey": "circom key\ncurve +bn254\nwires +5\npublic inputs +1\ndomain +8",
		"circuit.r1cs": "(?s)circom circuit.*constraints +3",
		"witness.wtns": "circom witness\ncurve +bn254\nvalues +5",
		"witness.json": "JSON\nvalues +5",
		"proof":        "proof\ncurve +bn254\nencoding +snarkjs",
		"prepared":     "(?s)format version +2\nsystem +circom.*r1cs +true",
	} {
		require.Regexp(t, want, succeed(t, "inspect "+name).stdout)
	}
}

// exchange has snarkjs and the command verify each other's proofs.
func exchange(t *testing.T, tool func(string, ...string) string, zkey, wtns string) {
	t.Helper()
	tool("snarkjs", "zkey", "export", "verificationkey", zkey, "verification_key.json")
	require.Equal(t, string(load(t, "verification_key.json")), succeed(t, "zkev", zkey, "-").stdout)
	tool("snarkjs", "groth16", "prove", zkey, wtns)
	succeed(t, "groth16 verify")
	theirs := load(t, "public.json")
	succeed(t, "groth16 prove", zkey, wtns)
	require.JSONEq(t, string(theirs), string(load(t, "public.json")))
	require.Contains(t, tool("snarkjs", "groth16", "verify"), "OK!")
}

func TestSnarkjsOnFilesOfOtherProjects(t *testing.T) {
	tool, _ := testenv.CircomTools(t)
	testenv.GPU(t)
	for _, set := range []string{"arkworks-mycircuit", "taceo-bn254-multiplier2", "taceo-bn254-poseidon", "taceo-bls12_381-poseidon"} {
		t.Run(set, func(t *testing.T) {
			folder := testenv.Data(t, "circom-"+set)
			wtns := filepath.Join(folder, "witness.wtns")
			if set == "arkworks-mycircuit" { // It has JSON alone, and the same circuit as this one.
				wtns = filepath.Join(testenv.Data(t, "circom-taceo-bn254-multiplier2"), "witness.wtns")
			}
			t.Chdir(t.TempDir())
			exchange(t, tool, filepath.Join(folder, "circuit.zkey"), wtns)
		})
	}
}

func TestSnarkjsAcceptsOurOwnZkeys(t *testing.T) {
	tool, _ := testenv.CircomTools(t)
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	for _, id := range testcircom.Curves {
		testcircom.New(t, id, testcircuits.All["long rows"]).Save(t, ".")
		succeed(t, "setup --circuit circuit.r1cs --key circuit.zkey --vk ours.json --force")
		exchange(t, tool, "circuit.zkey", "witness.wtns")
		require.Equal(t, load(t, "verification_key.json"), load(t, "ours.json"))
	}
}

func TestSnarkjsOnCircuitsFromCircom(t *testing.T) {
	tool, folder := testenv.CircomTools(t)
	testenv.GPU(t)
	for _, c := range []struct{ name, curve, power, inputs string }{
		{"preimage", "bn128", "8", `{"secret": 5, "bound": 100}`},
		{"silent", "bls12381", "4", `{"secret": 11}`},
	} {
		t.Chdir(t.TempDir())
		require.NoError(t, os.WriteFile("input.json", []byte(c.inputs), 0o600))
		require.NoError(t, os.CopyFS("circomlib/circuits", os.DirFS(filepath.Join(folder, "node_modules", "circomlib", "circuits"))))
		require.NoError(t, os.CopyFS(".", os.DirFS(filepath.Join(folder, "circuits"))))
		tool("circom2", c.name+".circom", "--r1cs", "--wasm", "--O2", "-p", c.curve, "-l", ".")
		for _, line := range []string{
			"powersoftau new " + c.curve + " " + c.power + " 0.ptau", "powersoftau contribute 0.ptau 1.ptau -e=one", "pt2 1.ptau 2.ptau",
			"groth16 setup " + c.name + ".r1cs 2.ptau 0.zkey", "zkey contribute 0.zkey 1.zkey -e=two",
			"wtns calculate " + c.name + "_js/" + c.name + ".wasm input.json witness.wtns",
		} {
			tool("snarkjs", strings.Fields(line)...)
		}
		exchange(t, tool, "1.zkey", "witness.wtns")
		require.Regexp(t, "contributions +1", succeed(t, "inspect 1.zkey").stdout)
		require.Contains(t, succeed(t, "inspect verification_key.json").stdout, "snarkjs")

		wtns := load(t, "witness.wtns")
		require.Equal(t, string(wtns), succeed(t, "wc "+c.name+"_js/"+c.name+".wasm input.json -").stdout)
		succeed(t, "wtns check "+c.name+".r1cs")
		wtns[len(wtns)-32] ^= 2
		require.NoError(t, os.WriteFile("wrong.wtns", wtns, 0o600))
		require.Regexp(t, `constraint #\d+ is not`, run(t, "groth16 prove 1.zkey wrong.wtns --circuit "+c.name+".r1cs").stderr)
	}
	require.JSONEq(t, "[]", string(load(t, "public.json")))
	tool("snarkjs", "plonk", "setup", "silent.r1cs", "2.ptau", "plonk.zkey")
	require.Contains(t, run(t, "groth16 prove plonk.zkey").stderr, "it is a key for PLONK")
}
