package cli_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// ceremonyWorkspace enters a new folder with the cubic circuit's files, and runs some lines on the CPU.
func ceremonyWorkspace(t *testing.T, id ecc.ID, lines ...string) {
	t.Helper()
	t.Setenv("GNITRO_BACKEND", "cpu")
	t.Chdir(t.TempDir())
	testcircom.New(t, id, testcircuits.Cubic).Save(t, ".")
	for _, line := range lines {
		succeed(t, line)
	}
}

// withStdin runs a line that succeeds or not, with that text on standard input.
func withStdin(t *testing.T, text, line string) outcome {
	t.Helper()
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	_, err = w.WriteString(text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	before := os.Stdin
	defer func() { os.Stdin = before }()
	os.Stdin = r
	return run(t, line)
}

func TestACeremonyWithSnarkjssLinesGivesAKeyThatProves(t *testing.T) {
	const entropy, beacon = "a cat on the keys", " 0102030405060708090a0b0c0d0e0f 10"
	for id, name := range map[ecc.ID]string{ecc.BN254: "bn128", ecc.BLS12_381: "BLS12-381"} {
		ceremonyWorkspace(t, id, "powersoftau new "+name+" 3 -v")
		first := withStdin(t, "\n"+entropy+"\n", "powersoftau contribute powersOfTau3_0000.ptau 1.ptau --name=First -v")
		require.Zero(t, first.code, first.stderr)
		second := succeed(t, "powersoftau contribute 1.ptau 2.ptau -v", "--name=Second one", "-e="+entropy)
		succeed(t, "powersoftau beacon 2.ptau 3.ptau"+beacon, "-n=Final \x1b[2J")
		require.Contains(t, succeed(t, "powersoftau verify 3.ptau").stderr, "not prepared")
		succeed(t, "powersoftau prepare phase2 3.ptau powersoftau.ptau")
		verified := succeed(t, "powersoftau verify powersoftau.ptau")
		require.Empty(t, verified.stderr)
		require.Contains(t, verified.stdout, strings.TrimPrefix(second.stdout, "wrote 2.ptau\n"), "a contributor finds the receipt")
		require.Regexp(t, `(?s)#1 "First":.*#3 "Final \\x1b\[2J":.*beacon 01020304.*Powers of Tau Ok!`, verified.stdout)
		require.Regexp(t, "power +3\nceremony power +3\nprepared +true\ncontributions +3", succeed(t, "inspect powersoftau.ptau").stdout)

		require.Contains(t, succeed(t, "groth16 setup").stderr, "circuit_0000.zkey is insecure")
		require.Contains(t, succeed(t, "zkey verify circuit.r1cs powersoftau.ptau circuit_0000.zkey").stderr, "insecure: it has no contribution")
		succeed(t, "zkb circuit_0000.zkey public.zkey"+beacon)
		require.Contains(t, succeed(t, "zkvi circuit_0000.zkey powersoftau.ptau public.zkey").stderr, "insecure: it has only beacons")
		third := succeed(t, "zkey contribute circuit_0000.zkey 1.zkey -name=Third -verbose", "-entropy="+entropy)
		succeed(t, "zkey beacon 1.zkey circuit_final.zkey -n="+beacon)
		for _, line := range []string{"zkey verify", "zkey verify r1cs", "zkey verify init", "zkv", "zkvr", "zkvi"} {
			verified = succeed(t, line)
			require.Empty(t, verified.stderr)
			require.Contains(t, verified.stdout, strings.TrimPrefix(third.stdout, "wrote 1.zkey\n"))
			require.Regexp(t, `(?s)#1 "Third":.*#2:.*ZKey Ok!`, verified.stdout)
			require.NotContains(t, verified.stdout, "old version")
		}
		succeed(t, "groth16 prove")
		succeed(t, "groth16 verify circuit_final.zkey")

		require.Contains(t, third.stderr, "C and H")
		for _, text := range []string{first.stderr, second.stderr, third.stderr, verified.stdout, string(load(t, "2.ptau")), string(load(t, "1.zkey"))} {
			require.NotContains(t, text, entropy)
		}
	}
}

var shortCeremony = []string{"ptn bn128 3 0.ptau", "ptc 0.ptau 1.ptau -e=x", "pt2 1.ptau 2.ptau", "g16s circuit.r1cs 2.ptau 0.zkey", "zkc 0.zkey 1.zkey -e=x -n=A"}

func TestACeremonysResultsAsJSONAndOnStandardOutput(t *testing.T) {
	ceremonyWorkspace(t, ecc.BN254, shortCeremony...)
	var report struct {
		Valid, Insecure bool
		CircuitHash     string `json:"circuit_hash"`
		Contributions   []struct{ Name, Hash string }
	}
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "zkv circuit.r1cs 2.ptau 1.zkey --json").stdout), &report))
	require.True(t, report.Valid && !report.Insecure)
	require.Equal(t, "A", report.Contributions[0].Name)
	require.Len(t, report.CircuitHash+report.Contributions[0].Hash, 256)

	require.Contains(t, succeed(t, "ptb 2.ptau 3.ptau 00 10").stderr, "must be prepared again")
	require.Equal(t, string(load(t, "3.ptau")), succeed(t, "ptb 2.ptau - 00 10").stdout)
	require.Equal(t, string(load(t, "0.zkey")), succeed(t, "zkey new circuit.r1cs 2.ptau -").stdout)
	require.Contains(t, succeed(t, "zkc 0.zkey - -e=x").stderr, "contribution #1:\n", "the receipt is not lost")
}

func TestACeremonysMistakesAreNamedAndWriteNothing(t *testing.T) {
	ceremonyWorkspace(t, ecc.BN254, append(shortCeremony, "ptn bn254 2 small.ptau", "ptn bls12381 3 bls.ptau", "zkb 1.zkey 2.zkey 00 11")...)
	ptau := load(t, "2.ptau")
	require.NoError(t, os.WriteFile("cut.ptau", ptau[:len(ptau)-1], 0o600))
	sections := testcircom.Sections(load(t, "1.zkey"))
	sections[9][70]++
	require.NoError(t, os.WriteFile("bad.zkey", testcircom.Join(load(t, "1.zkey"), sections, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 0o600))
	for line, message := range map[string]string{
		"zkn circuit.r1cs small.ptau new":      "the .ptau is too small: it has power 2",
		"zkn circuit.r1cs 1.ptau new":          "not prepared",
		"zkn circuit.r1cs bls.ptau new":        "another curve",
		"zkn circuit.r1cs cut.ptau new":        "section 15 (Lagrange betaTauG1) is cut short",
		"zkn 2.ptau circuit.r1cs new":          "it is a .ptau file",
		"zkn circuit.r1cs 2.ptau 1.zkey":       "pass --force",
		"zkv circuit.r1cs bls.ptau 1.zkey":     "another curve",
		"zkvi 0.zkey small.ptau 1.zkey":        "too small",
		"zkv circuit.r1cs 2.ptau bad.zkey":     "bad.zkey is not verified: section 9 (H): point 1 is off the curve",
		"zkc bad.zkey new -e=x":                "new is not written: section 9 (H): point 1 is off the curve",
		"zkc circuit.zkey new -e=x":            "does not come from a ceremony",
		"zkc 2.ptau new -e=x":                  "it is a .ptau file",
		"ptc 1.ptau 2.ptau -e=x":               "pass --force",
		"ptv 0.ptau":                           "no contribution",
		"ptv 0.zkey":                           "it is a .zkey file",
		"zkv circuit.r1cs 2.ptau circuit.zkey": "section 2 (header)",

		"zkv circuit.r1cs 2.ptau 2.zkey --max-beacon-exponent 10": "contribution #2: its beacon takes too many hashes: 2^11, and the limit is 2^10: raise --max",
	} {
		fail(t, 1, message, line)
	}
	for line, message := range map[string]string{
		"ptn bn128 29":                   "a power from 1 to 28",
		"ptn bls12377 3":                 "bn128 or bls12381",
		"ptb 1.ptau new 0g 10":           "in hexadecimal",
		"ptb 1.ptau new 0x 10":           "1 to 255 bytes",
		"zkb 1.zkey new 00 9":            "from 10 to 63",
		"zkc 1.zkey 1.zkey -e=x --force": "would replace 1.zkey",
		"powersoftau prepare":            "choose phase2",
	} {
		fail(t, 2, message, line)
	}
	require.Contains(t, withStdin(t, "\n", "zkc 1.zkey new").stderr, "there is no entropy")
	require.NoFileExists(t, "new")
	succeed(t, "zkc 1.zkey 2.zkey -e=x --force")
}

func TestAKeyFromPowersWithOnlyBeaconsIsInsecure(t *testing.T) {
	ceremonyWorkspace(t, ecc.BN254, "ptn bn128 3 0.ptau", "ptb 0.ptau 1.ptau 00 10", "pt2 1.ptau 2.ptau")
	const warning = "2.ptau is insecure: it has only beacons"
	require.Contains(t, succeed(t, "g16s circuit.r1cs 2.ptau 0.zkey").stderr, warning)
	succeed(t, "zkc 0.zkey 1.zkey -e=x")
	for _, line := range []string{"ptv 2.ptau", "zkv circuit.r1cs 2.ptau 1.zkey", "zkvi 0.zkey 2.ptau 1.zkey"} {
		require.Contains(t, succeed(t, line).stderr, warning)
		var report struct{ Valid, Insecure bool }
		require.NoError(t, json.Unmarshal([]byte(succeed(t, line+" --json").stdout), &report))
		require.True(t, report.Valid && report.Insecure, line)
	}
}

// cancelAfter cancels a line once it has reported a stage, and requires it to fail and leave no file.
func cancelAfter(t *testing.T, stage, line string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	before := snapshot(t)
	require.Equal(t, 1, cli.Run(ctx, strings.Fields(line), nil, cancelOn{stage, cancel}), line)
	require.Error(t, ctx.Err(), line)
	require.Equal(t, before, snapshot(t), line)
}

func TestAContributionCancelledAfterItsArithmeticLeavesNoFile(t *testing.T) {
	ceremonyWorkspace(t, ecc.BN254, shortCeremony...)
	cancelAfter(t, "next challenge", "ptc 1.ptau new -e=x -v")
	cancelAfter(t, "copy", "zkc 1.zkey new -e=x -v")
	cancelAfter(t, "C and H", "zkc 1.zkey new -e=x -v")
}

func TestABeaconMayBePastedAsABlockExplorerShowsIt(t *testing.T) {
	ceremonyWorkspace(t, ecc.BN254, append(shortCeremony, "ptb 1.ptau plain.ptau 00ab 10", "zkb 1.zkey plain.zkey 00ab 10")...)
	for _, value := range []string{"0x00ab", "0X00AB"} {
		succeed(t, "ptb 1.ptau new.ptau --force "+value+" 10")
		require.Equal(t, load(t, "plain.ptau"), load(t, "new.ptau"))
		succeed(t, "zkb 1.zkey new.zkey --force "+value+" 10")
		require.Equal(t, load(t, "plain.zkey"), load(t, "new.zkey"))
	}
}
