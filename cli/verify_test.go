package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func saveText(t *testing.T, name, text string) { save(t, name, strings.NewReader(text)) }

const snarkjsLine = "groth16 verify verification_key.json public.json proof.json"

// snarkjsFiles enters a folder with a copy of another project's files, and returns a function that
// rewrites one member of one of them.
func snarkjsFiles(t *testing.T) (change func(file, member string, edit func(old string) string)) {
	originals := os.DirFS(testenv.Data(t, "circom-taceo-bn254-multiplier2"))
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", originals))
	succeed(t, snarkjsLine)
	return func(file, member string, edit func(string) string) {
		var members map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(load(t, file), &members))
		var compact bytes.Buffer
		require.NoError(t, json.Compact(&compact, members[member]))
		members[member] = json.RawMessage(edit(compact.String()))
		text, err := json.Marshal(members)
		require.NoError(t, err)
		saveText(t, file, string(text))
	}
}

func plus(t *testing.T, text string, modulus *big.Int, times int64) string {
	value, ok := new(big.Int).SetString(text, 0)
	require.True(t, ok, text)
	return value.Add(value, new(big.Int).Mul(modulus, big.NewInt(times))).String()
}

func TestAVerifierReducesNoPublicInput(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	succeed(t, proveLine+" --backend cpu")
	const line = "verify --vk vk --proof proof --public public"
	r := ecc.BN254.ScalarField()
	for _, form := range []string{`["%s"]`, `[%s]`, `{"Y": "%s"}`} {
		for _, flags := range []string{"", " --circuit circuit"} {
			saveText(t, "public", fmt.Sprintf(form, "35"))
			succeed(t, line+flags)
			saveText(t, "public", fmt.Sprintf(form, plus(t, "35", r, -1)))
			fail(t, 1, "is negative", line+flags)
			saveText(t, "public", fmt.Sprintf(form, plus(t, "35", r, 1)))
			fail(t, 1, "is not below the field's modulus", line+flags)
		}
	}
	for _, text := range []string{`["35", null]`, `["35", []]`, `[["35"]]`, `[{}, "35"]`} {
		saveText(t, "public", text)
		fail(t, 1, "is no number", line)
	}
}

func TestAVerifierReducesNoCoordinate(t *testing.T) {
	for file, member := range map[string]string{"proof.json": "pi_a", "verification_key.json": "vk_alpha_1"} {
		for times, message := range map[int64]string{-1: "is negative", 1: "is not below"} {
			t.Run("", func(t *testing.T) {
				snarkjsFiles(t)(file, member, func(old string) string {
					x := strings.Split(old, `"`)[1]
					return strings.Replace(old, x, plus(t, x, ecc.BN254.BaseField(), times), 1)
				})
				fail(t, 1, "a coordinate of "+member+" "+message, snarkjsLine)
			})
		}
	}
}

func TestWhatSnarkjsAcceptsIsAccepted(t *testing.T) {
	change := snarkjsFiles(t)
	dropZ := strings.NewReplacer(`,["1","0"]]`, "]", `,"1"]`, "]").Replace
	for file, members := range map[string][]string{"proof.json": {"pi_a", "pi_b", "pi_c"}, "verification_key.json": {"vk_alpha_1", "vk_beta_2", "IC"}} {
		for _, member := range members {
			change(file, member, dropZ)
		}
		change(file, "protocol", func(string) string { return `"groth"` })
	}
	change("verification_key.json", "nPublic", func(old string) string { return `"` + old + `"` })
	change("proof.json", "pi_c", func(old string) string { return strings.ReplaceAll(old, `"`, "") })
	succeed(t, snarkjsLine)

	// JavaScript's names are exact, so this member is not the proof's.
	saveText(t, "proof.json", strings.TrimSuffix(string(load(t, "proof.json")), "}")+`, "PI_A": ["1", "2", "1"]}`)
	succeed(t, snarkjsLine)
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	snarkjsFiles(t)
	saveText(t, "witness.json", `["1", "33", "3", "11"]`)
	for _, file := range []string{"proof.json", "public.json", "verification_key.json", "witness.json"} {
		line, clean := snarkjsLine, load(t, file)
		if file == "witness.json" {
			line = "groth16 prove circuit.zkey witness.json --backend cpu"
		}
		for _, encode := range []func([]byte) ([]byte, error){
			unicode.UTF8BOM.NewEncoder().Bytes,
			unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes,
			unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes,
		} {
			encoded, err := encode(bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")))
			require.NoError(t, err)
			saveText(t, file, string(encoded))
			succeed(t, line)
			succeed(t, "inspect "+file)
		}
		unmarked, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes(clean)
		require.NoError(t, err)
		saveText(t, file, string(unmarked))
		fail(t, 1, "UTF-16 with a byte-order mark", line)
		saveText(t, file, "```json\n"+string(clean)+"\n```\n")
		require.NotContains(t, fail(t, 1, "Markdown code fence", line).stderr, "gnark")
		saveText(t, file, string(clean))
	}
}

func TestVerifyReadsEveryFormThatProveWrites(t *testing.T) {
	for _, c := range []struct {
		statement testcircuits.Statement
		forms     string
	}{{testcircuits.Cubic, "compressed raw snarkjs calldata json snarkjs-calldata"}, {testcircuits.OneCommitment, "raw calldata json"}} {
		t.Run("", func(t *testing.T) {
			workspace(t, c.statement)
			saveText(t, "other", `["36"]`)
			const line = "verify --vk vk --proof proof"
			for form := range strings.FieldsSeq(c.forms) {
				succeed(t, proveLine+" --public public --backend cpu --format "+form)
				succeed(t, line+" --public public")
				fail(t, 1, "the proof is invalid", line+" --public other")
				if form != "json" && !strings.HasSuffix(form, "calldata") {
					fail(t, 2, "--public is required", line)
					continue
				}
				succeed(t, line)
				require.Contains(t, succeed(t, "inspect proof").stdout, "for Ethereum")
				proof, input := string(load(t, "proof")), fmt.Sprintf("%064x", 35)
				for word, message := range map[*big.Int]string{
					big.NewInt(36): "the proof is invalid",
					new(big.Int).Add(ecc.BN254.ScalarField(), big.NewInt(35)): "not below the field's modulus",
				} {
					saveText(t, "proof", strings.Replace(proof, input, fmt.Sprintf("%064x", word), 1))
					fail(t, 1, message, line)
				}
				// This changes the selector, or makes "proof" longer than its parts.
				saveText(t, "proof", strings.Replace(proof, "0x", "0x00", 1))
				fail(t, 1, "as a proof for Ethereum", line)
			}
		})
	}
}

type twoInputs struct {
	A, B frontend.Variable `gnark:",public"`
	X    frontend.Variable
}

func (c *twoInputs) Define(api frontend.API) error {
	api.AssertIsEqual(api.Mul(c.A, c.X), c.B)
	return nil
}

func TestPublicInputsByName(t *testing.T) {
	t.Chdir(t.TempDir())
	ccs, err := frontend.Compile(ecc.BLS12_377.ScalarField(), r1cs.NewBuilder, &twoInputs{})
	require.NoError(t, err)
	save(t, "circuit", ccs)
	saveText(t, "witness", `{"X": -3, "B": 6, "A": -2}`)
	succeed(t, "setup --circuit circuit --key pk --vk vk --backend cpu")
	succeed(t, "prepare --circuit circuit --key pk --vk vk --out file --backend cpu")
	succeed(t, proveLine+" --backend cpu")
	a := plus(t, "-2", ecc.BLS12_377.ScalarField(), 1)
	for _, line := range []string{"verify --proof proof --public public --vk file", "verify --proof proof --public public --vk vk --circuit circuit"} {
		for text, message := range map[string]string{
			`{"B": 6, "A": ` + a + `}`:          "",
			`{"A": ` + a + `, "X": -3, "B": 6}`: "",
			`[` + a + `, 6]`:                    "",
			`{"B": ` + a + `, "A": 6}`:          "the proof is invalid",
			`{"A": -2, "B": 6}`:                 `input "A" is negative`,
			`{"B": 6}`:                          `input "A" is missing`,
			`{"A": 1, "B": 6, "C": 0}`:          `no input named "C"`,
		} {
			if saveText(t, "public", text); message == "" {
				succeed(t, line)
			} else {
				fail(t, 1, message, line)
			}
		}
	}
	// Taken in the order of the text, these would pass for the true inputs.
	saveText(t, "public", `{"B": `+a+`, "A": 6}`)
	fail(t, 1, "add --circuit", "verify --proof proof --public public --vk vk")
}
