package cli_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

const (
	combinedLine = "--key all --witness witness --out proof --public public --backend cpu"
	// treeHeader is two heights of trees and two numbers of accounts, as Light Protocol's prover writes them.
	treeHeader = "\x00\x00\x00\x20\x00\x00\x00\x08\x00\x00\x00\x28\x00\x00\x00\x08"
)

// combine writes the file "all": a header, and then the files that names lists.
func combine(t *testing.T, header, names string) {
	t.Helper()
	content := bytes.NewBufferString(header)
	for name := range strings.FieldsSeq(names) {
		content.Write(load(t, name))
	}
	save(t, "all", content)
}

func requireVerified(t *testing.T, want bool, line string) {
	t.Helper()
	require.Equal(t, want, object(t, succeed(t, line+" --json"))["verified"], line)
	succeed(t, "verify --vk vk --proof proof --public public")
}

func TestACombinedFileProves(t *testing.T) {
	pk := workspace(t, testcircuits.OneCommitment)
	for name, encoding := range gnarkfile.KeyFormats {
		save(t, name, encoding(pk))
	}
	for _, header := range []string{"", treeHeader} {
		for _, names := range []string{"compressed vk circuit", "circuit raw vk", "vk circuit dump", "dump circuit"} {
			combine(t, header, names)
			requireVerified(t, strings.Contains(names, "vk"), combinedLine)
		}
	}
	requireVerified(t, true, combinedLine+" --vk vk")

	combine(t, treeHeader, "pk vk circuit")
	if len(backends()) > 1 {
		succeed(t, "crosscheck --key all --witness witness")
	}
	succeed(t, "prepare --key all --out file --backend cpu")
	succeed(t, "prepare --circuit circuit --key pk --vk vk --out same --backend cpu")
	require.Equal(t, load(t, "same"), load(t, "file"))

	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	stdin, content := os.Stdin, load(t, "all")
	os.Stdin = reader
	defer func() { os.Stdin = stdin }()
	defer reader.Close()
	go func() {
		defer writer.Close()
		_, _ = writer.Write(content)
	}()
	requireVerified(t, true, combinedLine+" --key -")
}

func TestACombinedFileServesAsEachOfItsParts(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	combine(t, treeHeader, "pk vk circuit")
	requireVerified(t, true, combinedLine+" --key pk --circuit all --vk all")
	saveText(t, "named", `{"X": 3, "Y": 35}`)
	for _, public := range []string{"public", "named", "named --circuit all"} {
		succeed(t, "verify --vk all --proof proof --public "+public)
	}
	require.Equal(t, succeed(t, "solidity --vk vk --out -").stdout, succeed(t, "solidity --vk all --out -").stdout)
	succeed(t, "setup --circuit all --key pk2 --vk vk2 --backend cpu")

	// With --circuit, whatever follows the key is ignored.
	for _, names := range []string{"pk vk2 circuit", "pk witness", "pk pk2"} {
		combine(t, "", names)
		requireVerified(t, false, combinedLine+" --circuit circuit")
	}
}

func TestWhatACombinedFileLacksIsNamed(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	succeed(t, "setup --circuit circuit --key pk2 --vk vk2 --backend cpu")
	save(t, "cubic", testcircuits.Statement(testcircuits.Cubic).Compile(t))
	for _, name := range []string{"pk", "vk", "circuit"} {
		whole := load(t, name)
		save(t, "cut-"+name, bytes.NewBuffer(whole[:len(whole)-1]))
	}
	for names, message := range map[string]string{
		"cut-pk":             "in its proving key, which starts at byte 16: it ends within",
		"pk cut-vk":          "in its verifying key, which starts at byte",
		"pk circuit cut-vk":  "in its verifying key, which starts at byte",
		"pk vk cut-circuit":  "in its circuit, which starts at byte",
		"pk circuit witness": "start no verifying key, so it is cut short or damaged. To go on with a verifying key from another file, pass --vk",
		"vk circuit":         "it holds a verifying key and a circuit, and no proving key",
		"pk vk cubic":        "the verifying key in all has 1 public inputs and 1 commitments, and the circuit 1 and 0",
	} {
		combine(t, treeHeader, names)
		fail(t, 1, message, combinedLine)
		fail(t, 1, message, "prepare --key all --out file --backend cpu")
		if strings.Contains(names, "cut") {
			fail(t, 1, message, "inspect all")
		}
	}
	combine(t, treeHeader, "pk vk2 circuit")
	fail(t, 1, "the verifying key in all refuses the proof", combinedLine)
	fail(t, 1, "not from the same setup", "prepare --key all --out file --backend cpu")
	requireVerified(t, true, combinedLine+" --vk vk")

	combine(t, treeHeader, "pk vk")
	fail(t, 2, "all holds a proving key and no circuit, so --circuit is required", combinedLine)
	combine(t, treeHeader, "pk circuit")
	fail(t, 1, "it holds a proving key and a circuit, and no verifying key", "verify --vk all --proof proof --public public")
	combine(t, treeHeader, "pk vk cubic")
	require.Contains(t, succeed(t, "inspect all").stdout, "its parts differ in their commitments: 1 in the proving key, 1 in the verifying key, 0 in the circuit")
}

func TestAnOffsetSettlesWhatIsAmbiguous(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	combine(t, strings.Repeat("\x01", gnarkfile.MaxHeader+1), "pk vk circuit")
	for _, line := range []string{
		combinedLine, combinedLine + " --circuit all --vk all", "prepare --key all --out file --backend cpu", "inspect all",
		"verify --vk all --proof proof --public public", "solidity --vk all --out contract", "setup --circuit all --key pk2 --vk vk2 --backend cpu",
	} {
		fail(t, 1, "over the limit of 256 bytes for a header. If that is a header, pass --offset 257", line)
		succeed(t, line+" --offset 257")
	}
	fail(t, 1, "If that is a header, split the file at byte 257", combinedLine+" --key pk --circuit all")
	fail(t, 1, "all has no gnark key or circuit at byte 99999", combinedLine+" --offset 99999")
	fail(t, 2, "expected a number of bytes", combinedLine+" --offset -1")

	combine(t, strings.Repeat("\x01", 70000), "pk vk circuit")
	fail(t, 1, "if one comes later, pass --offset", combinedLine)
	requireVerified(t, true, combinedLine+" --offset 70000")

	combine(t, treeHeader, "pk2 vk2 circuit")
	second := len(load(t, "all")) + len(treeHeader)
	combine(t, string(load(t, "all"))+treeHeader, "pk vk circuit")
	fail(t, 1, fmt.Sprintf("a second proving key, at byte %d: to choose, pass --offset 16 or --offset %[1]d", second), combinedLine)
	requireVerified(t, true, fmt.Sprint(combinedLine, " --offset ", second))
	succeed(t, combinedLine+" --offset 16")
	succeed(t, "verify --vk vk2 --proof proof --public public")
}

func TestNoOutputReplacesACombinedFile(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	for _, header := range []string{"", treeHeader, strings.Repeat(treeHeader, 100)} {
		for _, names := range []string{"pk vk circuit", "vk circuit pk"} {
			combine(t, header, names)
			for _, line := range []string{proveLine, "prepare --circuit circuit --key pk", "solidity --vk vk"} {
				fail(t, 1, "pass --force to replace it", line+" --out all")
			}
		}
	}
	fail(t, 2, "would replace all", combinedLine+" --out all --force")
	succeed(t, proveLine+" --out all --force --backend cpu")
}

func TestInspectSaysWhereThePartsLie(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	saveText(t, "checksum", "0123")
	combine(t, treeHeader, "pk vk circuit checksum")
	key, vk, circuit := float64(len(load(t, "pk"))), float64(len(load(t, "vk"))), float64(len(load(t, "circuit")))
	want := object(t, succeed(t, "inspect --json circuit"))
	maps.Copy(want, map[string]any{
		"kind": "combined file", "header_bytes": 16.0, "parts": []any{"proving key", "verifying key", "circuit"},
		"key_offset": 16.0, "key_bytes": key, "key_encoding": "compressed",
		"vk_offset": 16 + key, "vk_bytes": vk, "vk_encoding": "compressed",
		"circuit_offset": 16 + key + vk, "circuit_bytes": circuit,
		"trailing_bytes": 4.0, "bytes": 16 + key + vk + circuit + 4,
	})
	require.Equal(t, want, object(t, succeed(t, "inspect --json all")))

	combine(t, "", "vk pk")
	require.Subset(t, object(t, succeed(t, "inspect --json all")), map[string]any{"header_bytes": 0.0, "key_offset": vk, "curve": "bn254", "public_inputs": 1.0})
}

func TestCombinedFilesOfOlderVersions(t *testing.T) {
	fixtures, err := filepath.Abs("testdata")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	take := func(version, name string) {
		for file, as := range map[string]string{name + ".pk": "pk", name + ".vk": "vk", name + ".r1cs": "circuit", "witness": "witness"} {
			save(t, as, bytes.NewBuffer(load(t, filepath.Join(fixtures, version, file))))
		}
		combine(t, treeHeader[:8], "pk vk circuit")
	}
	for _, version := range []string{"v0.11.0", "v0.13.0", "v0.14.0", "v0.15.0"} {
		take(version, "commitment")
		requireVerified(t, true, combinedLine)
	}
	take("v0.10.0", "plain")
	require.Contains(t, fail(t, 1, "gnark v0.10.0-alpha wrote it", combinedLine).stderr, "in its circuit")
	// Its keys still serve a circuit whose constraints come out the same.
	save(t, "circuit", bytes.NewBuffer(load(t, filepath.Join(fixtures, "v0.11.0", "plain.r1cs"))))
	requireVerified(t, true, combinedLine+" --circuit circuit --vk all")
}
