package circom_test

import (
	"strconv"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/setup"
)

func TestSetupAndCheckOnBothCurves(t *testing.T) {
	for _, id := range testcircom.Curves {
		files := testcircom.New(t, id, powers)
		zkey, vk, err := setup.Circom(t.Context(), files.R1CS, setup.WithBackend(cpu.New()))
		require.NoError(t, err)
		proof, public, err := circom.Prove(t.Context(), open(t, save(t, zkey)), files.Witness)
		require.NoError(t, err)
		require.NoError(t, circom.Verify(vk, public, proof))

		require.NoError(t, circom.CheckWitness(files.R1CS, files.Witness))
		err = circom.CheckWitness(files.R1CS, files.Wrong)
		require.ErrorIs(t, err, witness.ErrInvalidWitness)
		require.ErrorContains(t, err, "constraint #"+strconv.Itoa(files.Broken)+" is not satisfied: its values are hidden")
		require.ErrorIs(t, circom.CheckWitness(files.R1CS, testcircom.ProductWitness()), witness.ErrInvalidWitness)
		require.ErrorContains(t, circom.CheckWitness(files.Witness, files.R1CS), "read the .r1cs: it is a .wtns file")
	}
}

func TestSetupRefusesAnUnfitR1CS(t *testing.T) {
	const wiresAt, rowsAt = 36, 60 // In the header.
	set := func(section, offset int, value []byte) []byte {
		return edit(testcircom.ProductR1CS, func(s map[int][]byte) { copy(s[section][offset:], value) })
	}
	for message, r1cs := range map[string][]byte{
		"it is a .wasm file":                     testcircom.ProductWasm,
		"it claims 1000000 wires":                set(1, wiresAt, testcircom.Words(1e6)),
		"a setup on bn254 takes at most":         set(1, rowsAt, testcircom.Words(1<<27)),
		"section 2 (constraints) is cut short":   set(1, rowsAt, testcircom.Words(3)),
		"section 2 (constraints) is too long":    set(1, rowsAt, testcircom.Words(1)),
		"constraint #0 has wire 5":               set(2, 4, testcircom.Words(5)),
		"a coefficient that is not below the mo": set(2, 8, littleEndian(ecc.BN254)),
		"it uses custom gates":                   edit(testcircom.ProductR1CS, func(s map[int][]byte) { s[5] = testcircom.Words(1, 0, 0) }),
	} {
		_, _, err := setup.Circom(t.Context(), r1cs, setup.WithBackend(cpu.New()))
		require.ErrorContains(t, err, message)
	}
}

func TestExportGivesTheVerifyingKeysOfOtherProjects(t *testing.T) {
	for _, set := range []string{"circom-taceo-bn254-poseidon", "circom-taceo-bls12_381-poseidon"} {
		folder := testenv.Data(t, set)
		vk, err := circom.ExportVerifyingKey(load(t, folder, "circuit.zkey"))
		require.NoError(t, err)
		require.JSONEq(t, string(load(t, folder, "verification_key.json")), string(vk))
	}
}
