package cli_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

func TestUsageErrors(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	require.NoError(t, os.Symlink("pk", "link"))
	for line, message := range map[string]string{
		"":                                       "required flag",
		"--key pk --witness witness --out proof": "so --circuit is required",
		"prepare --circuit circuit --key pk --out link": "would replace pk",
		"solidity --vk vk --out vk":                     "would replace vk",
		"inspect":                                       "accepts 1 arg",
		"verfy":                                         "verify",
		"verify --vk vk":                                "required flag",
		"devices now":                                   "unknown command",
		proveLine + " --fast":                           "unknown flag",
		proveLine + " --backend gpu":                    "choose from auto, cpu, cuda",
		proveLine + " --device -1":                      "invalid argument",
		proveLine + " --backend cpu --device 0":         "uses none",
		proveLine + " --vk=":                            "file name is empty",
		proveLine + " --out ./witness":                  "would replace witness",
		proveLine + " --out link":                       "would replace pk",
		proveLine + " --public ./proof":                 "would replace proof",
		"setup --circuit circuit --key circuit --vk new --force": "would replace circuit",
		"bench":                         "choose a benchmark",
		"bench msm":                     "at least 1 arg",
		"bench msm 4194304":             "log2 of a size",
		"bench ntt 4 --runs 0":          "at least 1",
		"bench ntt 4 --batch 0":         "--batch must be from 1",
		"bench msm 4 --curve secp256k1": "choose from bn254, bls12_381, bls12_377, bw6_761",
		"bench ntt 4 --curve bn254 --field koalabear": "has no curve",
		"bench proof merkle":                          "choose from merkle-16",
	} {
		require.Contains(t, fail(t, 2, message, line).stderr, "--help' for usage")
	}
}

func TestBadInput(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	const secret = 123456789
	wrong, public := testcircuits.Assign(t, secret, 36)
	save(t, "wrong", wrong)
	save(t, "public", public)
	save(t, "empty", new(bytes.Buffer))
	save(t, "json", bytes.NewBufferString(`{"X": 123456789.5, "Y": 35}`))
	allPublic := load(t, "witness")
	allPublic[3], allPublic[7] = 2, 0
	save(t, "all-public", bytes.NewBuffer(allPublic))
	save(t, "cubic", testcircuits.Statement(testcircuits.Cubic).Compile(t))
	succeed(t, "setup --circuit circuit --key pk2 --vk vk2 --backend cpu")

	circuit := testcircuits.Statement(testcircuits.Cubic).Circuit
	plonk, err := frontend.Compile(ecc.BN254.ScalarField(), scs.NewBuilder, circuit())
	require.NoError(t, err)
	save(t, "plonk", plonk)
	bls, err := frontend.Compile(ecc.BLS12_381.ScalarField(), r1cs.NewBuilder, circuit())
	require.NoError(t, err)
	blsKey, blsVK, err := groth16.Setup(bls)
	require.NoError(t, err)
	save(t, "bls", bls)
	save(t, "bls.pk", blsKey)
	save(t, "bls.vk", blsVK)

	save(t, "proof", bytes.NewBufferString("an earlier proof"))
	for flags, message := range map[string]string{
		"--witness wrong":        "is not satisfied: its values are hidden",
		"--witness public":       "this seems to be the public one",
		"--witness json":         "read json as a gnark witness: invalid witness: input \"X\" has a fraction",
		"--witness all-public":   "all-public as a gnark witness: invalid witness: it marks 2 values as public, and the circuit has 1",
		"--witness absent":       "read the witness: open absent: no such file",
		"--witness .":            "is a directory",
		"--circuit cubic":        "pk with cubic: the proving key does not fit the circuit",
		"--circuit bls":          "it is on bn254, and the circuit on bls12_381",
		"--witness circuit":      "read circuit as a gnark witness: it does not start as a binary witness",
		"--circuit plonk":        "compiled for PLONK",
		"--circuit pk":           "read pk as a gnark circuit: it does not start with the header",
		"--key bls.pk":           "it is on bls12_381, and the circuit on bn254",
		"--key vk":               "read vk as a gnark proving key: it does not start with a domain",
		"--key empty":            "it is empty",
		"--key pk2 --vk vk":      "vk refuses the proof",
		"--vk bls.vk":            "bls.vk is on bls12_381, and the circuit on bn254",
		"--public absent/public": "write absent/public",
	} {
		o := fail(t, 1, message, proveLine+" --public new "+flags)
		require.NotContains(t, o.stderr, "123456789")
	}
	for _, solver := range []string{"auto", "gnark"} {
		fail(t, 1, "1 ⋅ 36 != 1881676371789154984353863", proveLine+" --witness wrong --show-values --solver "+solver)
		require.NotContains(t, fail(t, 1, "constraint #", proveLine+" --witness wrong --solver "+solver).stderr, "18816763")
	}
	fail(t, 1, "read pk as a gnark proof", "verify --vk vk --proof pk --public public")
}
