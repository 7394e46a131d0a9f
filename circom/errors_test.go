package circom_test

import (
	"bytes"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func put(file []byte, section, offset int, data []byte) []byte {
	return edit(file, func(s map[int][]byte) { copy(s[section][offset:], data) })
}

func littleEndian(id ecc.ID) []byte {
	modulus := id.ScalarField().FillBytes(make([]byte, 32))
	slices.Reverse(modulus)
	return modulus
}

var word = testcircom.Words

func TestBadKeys(t *testing.T) {
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	zkey, ones := files.Zkey, bytes.Repeat([]byte{0xff}, 32)
	for message, data := range map[string][]byte{
		"it is a key for PLONK":                     put(zkey, 1, 0, word(2)),
		"it is a key for FFLONK":                    put(zkey, 1, 0, word(10)),
		"it is on bls12_377":                        put(zkey, 2, 40, littleEndian(ecc.BLS12_377)),
		"its field has the modulus 0xfff":           put(zkey, 2, 40, ones),
		"its coordinates are not":                   put(zkey, 2, 40, littleEndian(ecc.BLS12_381)),
		"it claims 5 public inputs among 5":         put(zkey, 2, 76, word(5)),
		"domain of 6 points":                        put(zkey, 2, 80, word(6)),
		"section 5 (A) is cut short: 6 items":       put(zkey, 2, 72, word(6)),
		"section 9 (H) is too long":                 put(zkey, 2, 80, word(4)),
		"verifying key within it is damaged":        put(zkey, 3, 0, word(1)),
		"section 4 (matrices) is cut short":         put(zkey, 4, 0, word(1<<31)),
		"an entry is for matrix 2":                  put(zkey, 4, 4, word(2)),
		"have row 8, and its domain has 8":          put(zkey, 4, 8, word(8)),
		"has wire 5, and there are 5":               put(zkey, 4, 12, word(5)),
		"coefficient that is not below":             put(zkey, 4, 16, ones),
		"section 7 (B in G2) is missing":            edit(zkey, func(s map[int][]byte) { delete(s, 7) }),
		"section 2 (header) is cut short":           edit(zkey, func(s map[int][]byte) { s[2] = s[2][:200] }),
		"section 9 (H) is cut short: it claims 512": zkey[:len(zkey)-100],
		"after 9 of its 10 sections, is cut short":  zkey[:len(zkey)-80],
		"section 1 (protocol) comes twice":          testcircom.Join(zkey, testcircom.Sections(zkey), 1, 1),
		"its format is version 7":                   slices.Concat(zkey[:4], word(7), zkey[8:]),
		"as a .zkey file: it is a .wtns file":       files.Witness,
	} {
		_, err := prover.Open(save(t, data), prover.WithBackend(cpu.New()))
		require.ErrorContains(t, err, message)
	}

	offCurve, out := save(t, put(zkey, 9, 64, word(1))), filepath.Join(t.TempDir(), "out")
	require.ErrorContains(t, setup.PrepareCircom(t.Context(), out, offCurve, "", setup.WithBackend(cpu.New())), "in H, point 1 is off the curve")
	require.NoFileExists(t, out)
	_, _, err := circom.Prove(t.Context(), open(t, offCurve), files.Witness)
	require.ErrorIs(t, err, prover.ErrInvalidProof)
}

func TestBadWitnesses(t *testing.T) {
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	p, wtns := open(t, save(t, files.Zkey)), files.Witness
	for message, data := range map[string][]byte{
		"it is in the field of bls12_381, and the circuit is on bn254": put(wtns, 1, 4, littleEndian(ecc.BLS12_381)),
		"it has 55 values, and the circuit has 5 wires":                testcircom.New(t, ecc.BN254, powers).Witness,
		"section 2 (values) is cut short":                              wtns[:len(wtns)-1],
		"value 2 is not below the field's modulus":                     put(wtns, 2, 64, littleEndian(ecc.BN254)),
		"first value is not the constant 1":                            put(wtns, 2, 0, word(2)),
		"it is a .zkey file":                                           files.Zkey,
		"neither as a .wtns file nor as a JSON array":                  []byte("// wires\n[1, 35, 777, 9, 27]"),
		"it starts neither":                                            nil,
		"there is no witness generator":                                []byte(`{"x": 777}`),
		"it has 4 values":                                              []byte(`[1, 35, 777, 9]`),
		"it has over 5 values":                                         []byte(`[1, 35, 777, 9, 27, 0]`),
		"value 2 is not an integer":                                    []byte(`[1, 35, "777x", 9, 27]`),
		"item 2 of the array is no number":                             []byte(`[1, 35, null, 777, 9, 27]`),
		"item 1 of the array is no number":                             []byte(`[1, [35, 777], 9, 27]`),
		"its JSON is cut short":                                        []byte(`[1, 35, 777`),
	} {
		_, err := p.ParseWitness(data)
		require.ErrorIs(t, err, witness.ErrInvalidWitness)
		require.ErrorContains(t, err, message)
		require.NotContains(t, err.Error(), "777")
	}
}

func TestBadCircuits(t *testing.T) {
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	zkey := save(t, files.Zkey)
	for message, data := range map[string][]byte{
		"the .r1cs has 55 wires":                          testcircom.New(t, ecc.BN254, powers).R1CS,
		"inputs on bls12_381, with 3 constraints":         put(files.R1CS, 1, 4, littleEndian(ecc.BLS12_381)),
		"constraint #0 has wire 9, and there are 5 wires": put(files.R1CS, 2, 4, word(9)),
		"section 2 (constraints) is cut short":            edit(files.R1CS, func(s map[int][]byte) { s[2] = s[2][:130] }),
		"The witness satisfies the .r1cs":                 put(files.R1CS, 1, 60, word(1)),
		"it is empty":                                     nil,
	} {
		p, err := prover.Open(zkey, prover.WithBackend(cpu.New()), prover.WithR1CS(save(t, data)))
		if err == nil {
			_, _, err = circom.Prove(t.Context(), p, files.Wrong)
			require.NoError(t, p.Close())
		}
		require.ErrorContains(t, err, message)
	}
}

// The generators make a key under which α, β and infinity prove the empty statement.
const (
	g1        = `["1", "2", "1"]`
	g2        = `[["10857046999023057135944570762232829481370756359578518086990519993285655852781", "11559732032986387107991004021392285783925812861821192530917403151452391805634"], ["8495653923123431417604973247489272438418190587263600148770280649306958101930", "4082367875863433681332203403145435568316851327593401208105741076214120093531"], ["1", "0"]]`
	keyText   = `{"protocol": "groth16", "curve": "bn128", "nPublic": 0, "vk_alpha_1": ` + g1 + `, "vk_beta_2": ` + g2 + `, "vk_gamma_2": ` + g2 + `, "vk_delta_2": ` + g2 + `, "IC": [["0", "1", "0"]]}`
	proofText = `{"pi_a": ` + g1 + `, "pi_b": ` + g2 + `, "pi_c": ["0", "1", "0"], "protocol": "groth16"}`
)

func TestBadJSON(t *testing.T) {
	for _, public := range []string{"[]", "null"} {
		require.NoError(t, circom.Verify([]byte(keyText), []byte(public), []byte(proofText)))
	}
	key := func(old, with string) [3]string {
		return [3]string{strings.Replace(keyText, old, with, 1), "[]", proofText}
	}
	proof := func(old, with string) [3]string {
		return [3]string{keyText, "[]", strings.Replace(proofText, old, with, 1)}
	}
	aliased := new(big.Int).Add(ecc.BN254.BaseField(), big.NewInt(1))
	for message, texts := range map[string][3]string{
		"key: it is for plonk":             key("groth16", "plonk"),
		`its curve is "bw6761"`:            key("bn128", "bw6761"),
		"vk_gamma_2 is missing":            key("vk_gamma_2", "other"),
		"nPublic is 1, and IC has 1":       key(`"nPublic": 0`, `"nPublic": 1`),
		"proof: it is for fflonk":          proof("groth16", "fflonk"),
		"it is on bls12_381, and the key":  proof(`"protocol"`, `"curve": "bls12381", "protocol"`),
		"pi_a is not affine":               proof(g1, `["1", "2", "2"]`),
		"read the proof: invalid point":    proof(g1, `["1", "3", "1"]`),
		"pi_a is not below the field's":    proof(g1, `["`+aliased.String()+`", "2", "1"]`),
		"pairing doesn't match":            proof(`["0", "1", "0"]`, g1),
		"invalid witness size":             {keyText, `["0"]`, proofText},
		"value 0 is not below the field's": {keyText, `["` + ecc.BN254.ScalarField().String() + `"]`, proofText},
		"it is no JSON array":              {keyText, `{}`, proofText},
	} {
		require.ErrorContains(t, circom.Verify([]byte(texts[0]), []byte(texts[1]), []byte(texts[2])), message)
	}
}
