package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func object(t *testing.T, o outcome) (result map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &result), o.stdout)
	return result
}

func TestPrepare(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	save(t, "witness.json", bytes.NewBufferString(`{"X": 3, "Y": "0x23"}`))
	const prepare, line = "prepare --circuit circuit --key pk --out file", "--key file --witness witness.json --out proof --public public"
	for _, name := range backends() {
		require.Equal(t, "wrote file\n", succeed(t, prepare+" --vk vk --backend "+name).stdout)
		result := object(t, succeed(t, line+" --json --backend "+name))
		require.Subset(t, result, map[string]any{"ok": true, "verified": true, "backend": name, "wrote": []any{"proof", "public"}})
		require.Contains(t, result["stages_ms"], "MSM Z")
	}
	require.Equal(t, true, object(t, succeed(t, "verify --vk file --proof proof --public public --json"))["valid"])
	if len(backends()) > 1 {
		succeed(t, "crosscheck --key file --witness witness")
	}
	fail(t, 2, "leave out --circuit", line+" --circuit circuit")
	fail(t, 2, "would replace file", line+" --out file")
	fail(t, 1, "no such file", line+" --key absent")

	succeed(t, prepare+" --skip-key-check --backend cpu")
	require.Contains(t, succeed(t, line+" --backend cpu").stderr, "its points are unchecked")
	fail(t, 1, "prepared with no verifying key", "verify --vk file --proof proof --public public")
	save(t, "file", bytes.NewBuffer(load(t, "file")[:3000]))
	fail(t, 1, "read file as a prepared file: it is cut short", line)
	require.Subset(t, object(t, run(t, line+" --json")), map[string]any{"ok": false, "error": "read file as a prepared file: it is cut short"})
}

func TestKeysAreCheckedUnlessAFlagSaysNot(t *testing.T) {
	pk := workspace(t, testcircuits.Cubic)
	pk.(*native.ProvingKey).G1.B[0].X.SetOne() // A point that our proofs do not use.
	save(t, "pk", gnarkfile.KeyFormats["dump"](pk))
	for _, name := range backends() {
		fail(t, 1, "read pk as a gnark proving key: in G1.B, point 0 is off the curve", proveLine+" --backend "+name)
		fail(t, 1, "pk with circuit: check the proving key: in G1.B", "prepare --circuit circuit --key pk --out file --backend "+name)
	}
	succeed(t, proveLine+" --skip-key-check --vk vk --backend cpu")

	dummy, err := groth16.DummySetup(testcircuits.Statement(testcircuits.Cubic).Compile(t))
	require.NoError(t, err)
	save(t, "pk", dummy)
	succeed(t, proveLine+" --backend cpu")
}

func TestInspect(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	succeed(t, proveLine+" --public public --format raw --backend cpu")
	succeed(t, "prepare --circuit circuit --key pk --vk vk --out file --backend cpu")
	save(t, "json", bytes.NewBufferString(`{"X": 123456789, "Y": [1, 2]}`))
	circuit := map[string]any{"curve": "bn254", "public_inputs": 1.0, "secret_inputs": 1.0, "commitments": 1.0, "missing_hints": []any{}}
	for name, want := range map[string]map[string]any{
		"circuit": {"kind": "circuit"},
		"file":    {"kind": "prepared file", "format_version": 1.0, "key_checked": true, "verifying_key": true, "solver": "compiled"},
		"pk":      {"kind": "proving key", "curve": "bn254", "encoding": "compressed", "commitments": 1.0, "trailing_bytes": 0.0},
		"vk":      {"kind": "verifying key", "curve": "bn254", "public_inputs": 1.0, "commitments": 1.0},
		"proof":   {"kind": "proof", "curve": "bn254", "encoding": "raw", "commitments": 1.0},
		"witness": {"kind": "witness", "secret_inputs": 1.0},
		"public":  {"kind": "public witness", "public_inputs": 1.0},
		"json":    {"kind": "witness", "encoding": "JSON", "values": 3.0},
	} {
		got := object(t, succeed(t, "inspect --json "+name))
		if require.Subset(t, got, want, name); name == "circuit" || name == "file" {
			require.Subset(t, got, circuit, name)
			require.Contains(t, got["hints"], "github.com/consensys/gnark/internal/hints.Randomize")
			require.Positive(t, got["device_mib"])
		}
		require.NotContains(t, succeed(t, "inspect "+name).stdout, "123456789")
		whole := load(t, name)
		save(t, "cut", bytes.NewBuffer(whole[:len(whole)-1]))
		fail(t, 1, "cut", "inspect cut")
	}
	require.Regexp(t, `(?m)^kind +circuit\ncurve +bn254\ngnark +v0\.\d+`, succeed(t, "inspect circuit").stdout)
}

func TestOlderVersionsOfGnark(t *testing.T) {
	testenv.GPU(t)
	fixtures, err := filepath.Abs("testdata")
	require.NoError(t, err)
	out := t.TempDir()
	line := func(name string) string {
		return strings.ReplaceAll("--circuit @.r1cs --key @.pk --vk @.vk --witness witness --backend cpu --out ", "@", name) + out + "/proof"
	}
	for _, version := range []string{"v0.11.0", "v0.12.0", "v0.13.0", "v0.14.0", "v0.15.0"} {
		t.Chdir(filepath.Join(fixtures, version))
		for _, name := range []string{"plain", "commitment", "lookups"} {
			if version == "v0.15.0" && name == "lookups" && gnark.Version.Minor < 15 {
				fail(t, 1, "`make build` in a clone", line(name))
				continue
			}
			succeed(t, line(name))
			succeed(t, line(name)+" --solver gnark --skip-key-check")
			require.Contains(t, succeed(t, "inspect "+name+".r1cs").stdout, version)
		}
		fail(t, 1, "plonk.r1cs as a gnark circuit: the circuit was compiled for PLONK", line("plonk"))
		require.Contains(t, succeed(t, "inspect plonk.r1cs").stdout, "PLONK circuit")
	}

	t.Chdir(filepath.Join(fixtures, "v0.10.0"))
	fail(t, 1, "gnark v0.10.0-alpha wrote it. Compile the circuit with gnark v0.11 or later", line("plain"))
	// Its keys still serve a circuit whose constraints come out the same.
	succeed(t, line("plain")+" --circuit ../v0.11.0/plain.r1cs")
	require.Contains(t, succeed(t, "inspect plain.vk").stdout, "v0.9 or v0.10")
	fail(t, 1, "CVE-2024-45039", "verify --vk commitment.vk --proof witness --public witness")

	t.Chdir(testenv.Data(t, "gnark-aligned-verify-only"))
	succeed(t, "verify --vk circuit.vk --proof proof.bin --public public.wit")
}

func TestMissingHintsAreNamedBeforeTheKeyIsRead(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	require.NoError(t, os.Remove("pk"))
	ccs := testcircuits.Statement(testcircuits.Hinted).Compile(t).(*cs.R1CS)
	save(t, "circuit", ccs)
	o := fail(t, 1, "circuit calls hints that this program lacks:\n  github.com/gnitro/gnitro/internal/testing/testcircuits.Cube\n", proveLine)
	require.Contains(t, o.stderr, "solver.RegisterHint")

	for id := range ccs.MHintsDependencies {
		ccs.MHintsDependencies[id] = "github.com/consensys/gnark/std/gone.oldHint"
	}
	for version, advice := range map[string]string{
		"0.14.0": "make build GNARK=v0.14.0", "0.12.0": "make build GNARK=v0.13.0", "0.11.0": "solver.RegisterNamedHint",
	} {
		if version == gnark.Version.String() {
			continue // A build against that version is no way out.
		}
		ccs.GnarkVersion = version
		save(t, "circuit", ccs)
		require.Contains(t, fail(t, 1, "gone.oldHint", proveLine).stderr, advice)
	}
}
