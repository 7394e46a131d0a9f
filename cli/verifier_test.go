package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"
)

func TestRapidsnarksVerifier(t *testing.T) {
	circomWorkspace(t)
	succeed(t, "circuit.zkey witness.wtns proof.json public.json")
	succeed(t, "zkey export verificationkey circuit.zkey vk.json")
	proof := string(load(t, "proof.json"))
	for name, text := range map[string]string{
		"36.json": `["36"]`, "two.json": `["35", "35"]`, "none.json": `[]`, "cut.json": proof[:100],
		"unreduced.json": `["` + plus(t, "35", ecc.BN254.ScalarField(), 1) + `"]`,
		"off-curve.json": strings.Replace(proof, regexp.MustCompile(`\d{20,}`).FindString(proof), "5", 1),
	} {
		saveText(t, name, text)
	}
	for _, command := range []string{"", "verifier "} {
		require.Equal(t, outcome{stderr: "Result: Valid proof\n"}, run(t, command+"vk.json public.json proof.json"))
		for _, files := range []string{"36.json proof.json", "unreduced.json proof.json", "public.json off-curve.json"} {
			require.Equal(t, outcome{code: 1, stderr: "Result: Invalid proof\n"}, run(t, command+"vk.json "+files), files)
		}
		for line, message := range map[string]string{
			"missing.json public.json proof.json": "no such file",
			"vk.json two.json proof.json":         "there are 2 public inputs",
			"vk.json none.json proof.json":        "there are 0 public inputs",
			"vk.json public.json cut.json":        "cut short",
			"vk.json proof.json public.json":      "it is a JSON array",
		} {
			require.Regexp(t, "^Error: .*\n$", fail(t, 1, message, command+line).stderr)
		}
		fail(t, 1, "expected three paths", command+"vk.json public.json")
	}
	fail(t, 1, "Error: expected three paths", "verifier")
	fail(t, 2, "leave out --out", "vk.json public.json proof.json --out x")
	fail(t, 2, "did you mean", "verfy public.json proof.json")
	require.JSONEq(t, `{"ok": true, "valid": true}`, succeed(t, "verifier --json circuit.zkey public.json proof.json").stdout)
}
