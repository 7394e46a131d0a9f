package cli_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

const (
	fromPtau  = " --circuit circuit --phase1 ptau"
	fromChain = " --circuit circuit --phase1 first1 --phase1 first2 --phase1-beacon 0x01"
	toKeys    = " --beacon 02ff --key sealed.pk --vk sealed.vk"
)

// phase2Workspace adds gnark's phase 1 for twice the circuit's domain: the contributions first1 and first2, and
// their result as commons and as ptau. It then makes the files 0, 1 and 2 of phase 2 on the circuit's own domain.
func phase2Workspace(t *testing.T) *cs.R1CS {
	t.Helper()
	statement := testcircuits.Statement(testcircuits.OneCommitment)
	workspace(t, statement)
	t.Setenv("GNITRO_BACKEND", "cpu")
	first := mpcsetup.NewPhase1(16)
	for _, name := range []string{"first1", "first2"} {
		first.Contribute()
		save(t, name, first)
	}
	commons := first.Seal([]byte{1})
	save(t, "commons", &commons)
	save(t, "ptau", bytes.NewReader(testcircom.PtauOf(curve.BN254, gnarktypes.Open(&commons))))
	succeed(t, "phase2 init 0 --evaluations evaluations --save-phase1 cut"+fromPtau)
	succeed(t, "phase2 contribute 0 1 -e text")
	succeed(t, "phase2 contribute 1 2 -e text")
	return statement.Compile(t).(*cs.R1CS)
}

func readWithGnark[P io.ReaderFrom](t *testing.T, name string, object P) P {
	t.Helper()
	_, err := object.ReadFrom(bytes.NewReader(load(t, name)))
	require.NoError(t, err)
	return object
}

func hashOfFile(t *testing.T, name string) string {
	return fmt.Sprintf("%x", sha256.Sum256(load(t, name)))
}

func TestPhase2GivesGnarksKeys(t *testing.T) {
	ccs := phase2Workspace(t)
	third := readWithGnark(t, "2", new(mpcsetup.Phase2))
	third.Contribute()
	save(t, "3", third)
	o := succeed(t, "phase2 contribute 3 4 --entropy", "my own dice")
	require.Equal(t, "wrote 4\nhash "+hashOfFile(t, "4")+"\n", o.stdout)
	require.NotContains(t, o.stderr, "dice")

	var chain []*mpcsetup.Phase2
	for _, name := range []string{"1", "2", "3", "4"} {
		chain = append(chain, readWithGnark(t, name, new(mpcsetup.Phase2)))
	}
	pk, vk, err := mpcsetup.VerifyPhase2(ccs, readWithGnark(t, "cut", new(mpcsetup.SrsCommons)), []byte{2, 0xff}, chain...)
	require.NoError(t, err)
	save(t, "want.vk", vk)
	for format, line := range map[string]string{
		"compressed": "1 2 3 4" + fromPtau,
		"raw":        "0 1 2 3 4 --evaluations evaluations --circuit circuit --phase1 commons",
		"dump":       "0 1 2 3 4" + fromChain,
	} {
		succeed(t, "phase2 seal --force --format "+format+" "+line+toKeys)
		save(t, "want.pk", gnarkfile.KeyFormats[format](pk))
		require.Equal(t, load(t, "want.pk"), load(t, "sealed.pk"), format)
		require.Equal(t, load(t, "want.vk"), load(t, "sealed.vk"), format)
	}
	succeed(t, "--circuit circuit --key sealed.pk --vk sealed.vk --witness witness --out proof")
}

func TestPhase2CutsGnarksPhase1OnlyIfAsked(t *testing.T) {
	ccs := phase2Workspace(t)
	require.Contains(t, succeed(t, "phase2 init whole --circuit circuit --phase1 commons").stderr, "with --cut the keys would have 8")
	var want mpcsetup.Phase2
	want.Initialize(ccs, readWithGnark(t, "commons", new(mpcsetup.SrsCommons)))
	save(t, "want", &want)
	require.Equal(t, load(t, "want"), load(t, "whole"))
	succeed(t, "phase2 contribute whole next -e text")
	succeed(t, "phase2 verify next"+fromPtau)

	for _, from := range []string{" --circuit circuit --phase1 commons", fromChain} {
		succeed(t, "phase2 init again --force --cut"+from)
		require.Equal(t, load(t, "0"), load(t, "again"))
	}
}

func TestPhase2VerifyPrintsEachHash(t *testing.T) {
	phase2Workspace(t)
	want := fmt.Sprintf("contribution 1: hash %s\ncontribution 2: hash %s\nvalid\n", hashOfFile(t, "1"), hashOfFile(t, "2"))
	for _, line := range []string{"1 2" + fromPtau, "1 2 --after 0"} {
		require.Equal(t, want, succeed(t, "phase2 verify "+line).stdout)
	}
	var result struct {
		Contributions []string
		Stages        map[string]float64 `json:"stages_ms"`
	}
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "phase2 verify --json 0 1 2"+fromPtau).stdout), &result))
	require.Equal(t, []string{hashOfFile(t, "1"), hashOfFile(t, "2")}, result.Contributions)
	require.Contains(t, result.Stages, "check initial")
	require.NotContains(t, result.Stages, "Lagrange bases")

	for name, fact := range map[string]string{
		"first2": "follows            " + hashOfFile(t, "first1"), "commons": "domain             16", "0": "initial parameters of phase 2",
		"2": "follows            " + hashOfFile(t, "1"), "evaluations": "evaluations for phase 2",
	} {
		require.Contains(t, succeed(t, "inspect "+name).stdout, fact)
	}
}

func TestPhase2Refusals(t *testing.T) {
	phase2Workspace(t)
	save(t, "other", testcircuits.Statement(testcircuits.Cubic).Compile(t))
	require.NoError(t, os.WriteFile("short", load(t, "2")[:300], 0o600))
	for line, message := range map[string]string{
		"verify 0 2" + fromPtau:                                                     "contribution 1: 2: its challenge is " + hashOfFile(t, "1"),
		"verify 1 short" + fromPtau:                                                 "contribution 2: read short as a file of phase 2: it ends within G1.Z",
		"verify 1 missing" + fromPtau:                                               "contribution 2: read the file: open missing",
		"verify 1 pk" + fromPtau:                                                    "it is a gnark proving key",
		"verify 0" + fromPtau:                                                       "there is no contribution",
		"verify 0 1 --circuit other --phase1 ptau":                                  "0: it is for another circuit",
		"verify 1 --after 1":                                                        "missing, repeated or out of order",
		"verify 0 1" + fromChain + " --phase1-beacon 0x":                            "0: G1.PKK or G1.SigmaCKK is not what this circuit and this phase 1 give",
		"verify 1" + fromChain + " --phase1 first1":                                 "phase 1, contribution 3: first1: its challenge is",
		"seal 0" + fromPtau + toKeys:                                                "there is no contribution",
		"seal 1 --evaluations 0" + fromPtau + toKeys:                                "it is a file of phase 2",
		"seal 1 --evaluations evaluations" + fromPtau + toKeys + " --circuit other": "evaluations: it is for another circuit",
		"seal 1" + fromPtau + toKeys + " --key pk":                                  "pk is a gnark proving key: pass --force",
		"contribute 0 1":                                                            "1 is a file of phase 2 of a gnark ceremony: pass --force",
		"contribute commons new":                                                    "it is the result of phase 1",
		"init 0" + fromPtau:                                                         "pass --force",
		"init new --circuit circuit --phase1 1":                                     "it is a file of phase 2",
	} {
		fail(t, 1, message, "phase2 "+line)
	}
	for line, message := range map[string]string{
		"contribute 1 1 --force":                           "writing 1 would replace 1",
		"init ptau --force" + fromPtau:                     "writing ptau would replace ptau",
		"init new --circuit circuit":                       "phase1",
		"init new --circuit circuit --phase1 first1":       "--phase1-beacon is required",
		"init new --phase1-beacon 01" + fromPtau:           "leave out --phase1-beacon",
		"seal 1 2 --force" + fromPtau + toKeys + " --vk 2": "writing 2 would replace 2",
		"seal 1 --key a --vk b" + fromPtau:                 "beacon",
		"seal 1" + fromPtau + toKeys + " --beacon=":        "hexadecimal",
		"verify 1":                      "[circuit after]",
		"verify 1 --after 0" + fromPtau: "[circuit after]",
		"sael":                          "unknown command",
	} {
		fail(t, 2, message, "phase2 "+line)
	}
}

func TestPhase2ChecksTheFilesThatSaveWork(t *testing.T) {
	phase2Workspace(t)
	for name, c := range map[string]struct {
		split func([]byte) (*gnarkfile.CeremonyFile, error)
		lists map[string]string
		line  string
	}{
		"evaluations": {
			gnarkfile.SplitEvaluations,
			map[string]string{"G1.A": "G1.A is not", "G1.B": "G1.B is not", "G2.B": "G2.B is not", "G1.K": "G1.K is not"},
			"seal 1 --evaluations changed" + toKeys,
		},
		"0": {
			gnarkfile.SplitPhase2,
			map[string]string{
				"G1.PKK": "G1.PKK or", "G1.SigmaCKK[0]": "G1.PKK or G1.SigmaCKK is not",
				"G1.Z": "it is not the initial", "G1.Delta": "it is not the initial", "G2.Delta": "it is not the initial", "G2.Sigma": "it is not the initial",
			},
			"verify changed 1",
		},
	} {
		for list, message := range c.lists {
			file, err := c.split(load(t, name))
			require.NoError(t, err)
			if g1, g2 := curve.BN254.G1, curve.BN254.G2; list[:2] == "G1" {
				g1.Encode(file.Lists[list][:32], []bn254.G1Affine{g1.Neg(g1.Generator)}, curve.Compressed)
			} else {
				g2.Encode(file.Lists[list][:64], []bn254.G2Affine{g2.Neg(g2.Generator)}, curve.Compressed)
			}
			require.NoError(t, os.WriteFile("changed", file.Data, 0o600))
			fail(t, 1, "changed: "+message, "phase2 "+c.line+fromPtau)
		}
	}
}

func TestPhase2CancelledAfterItsArithmeticLeavesNoFile(t *testing.T) {
	phase2Workspace(t)
	cancelAfter(t, "check update", "phase2 contribute 2 new -e text")
}
