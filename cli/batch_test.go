package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

const batchLine = "batch --backend cpu --circuit circuit --key pk --out out "

// saveCubics writes a witness with x = 1, 2, ... to each path.
func saveCubics(t *testing.T, paths ...string) {
	for i, p := range paths {
		require.NoError(t, os.MkdirAll(filepath.Dir(p), 0o750))
		x := i + 1
		saveText(t, p, fmt.Sprintf(`{"X": %d, "Y": %d}`, x, x*x*x+x+5))
	}
}

func filesIn(t *testing.T, folder string) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestBatchProvesTheGoodWitnessesAndNamesTheOthers(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	saveCubics(t, "in/a.json", "in/c.json", "in/.hidden", "in/deeper/d.json")
	saveText(t, "in/b.json", `{"X": 3, "Y": 36}`)
	saveText(t, "in/notes.txt", "no witness")
	for _, backend := range backends() {
		o := run(t, batchLine+"--vk vk --hash-to-field sha256 --json in witness missing ./in/a.json --backend "+backend)
		require.Equal(t, 1, o.code)
		require.Regexp(t, `failed +in/b.json: constraint #\d+ is not satisfied`, o.stderr)
		require.Contains(t, o.stderr, "3 of 6 witnesses failed")
		var report struct {
			OK, Verified bool
			Proved       int
			Witnesses    []struct {
				Witness, Error string
				Wrote          []string
			}
		}
		require.NoError(t, json.Unmarshal([]byte(o.stdout), &report))
		require.Equal(t, []any{false, true, 3}, []any{report.OK, report.Verified, report.Proved})
		for i, name := range []string{"in/a.json", "in/b.json", "in/c.json", "in/notes.txt", "witness", "missing"} {
			w := report.Witnesses[i]
			require.Equal(t, name, w.Witness)
			if i%2 == 1 {
				require.Equal(t, 1, strings.Count(w.Error, name+":"), w.Error)
				require.Empty(t, w.Wrote)
				continue
			}
			succeed(t, "verify --vk vk --hash-to-field sha256 --proof", w.Wrote[0], "--public", w.Wrote[1])
		}
		require.Equal(t, []string{"a.proof.bin", "a.public.bin", "c.proof.bin", "c.public.bin", "witness.proof.bin", "witness.public.bin"}, filesIn(t, "out"))
		require.Equal(t, 1, run(t, "verify --vk vk --hash-to-field sha256 --proof out/a.proof.bin --public out/c.public.bin").code)
	}
}

func TestBatchNamesItsOutputs(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	saveCubics(t, "jobs/1/input.json", "jobs/2/input.json", "in/w.v1.json", "in/w.v2.json")
	o := succeed(t, batchLine+"--format snarkjs jobs/*/input.json")
	require.Contains(t, o.stdout, "wrote 2 of 2 proofs to out")
	require.Contains(t, o.stderr, "the proofs were not verified")
	require.Equal(t, []string{"1/input.proof.json", "1/input.public.json", "2/input.proof.json", "2/input.public.json"}, filesIn(t, "out"))
	require.JSONEq(t, `["15"]`, string(load(t, "out/2/input.public.json")))

	for range 2 { // The second run does not take the first one's outputs for witnesses.
		succeed(t, batchLine+"--format calldata --out in in")
		require.Equal(t, []string{"w.v1.json", "w.v1.proof.hex", "w.v1.public.bin", "w.v2.json", "w.v2.proof.hex", "w.v2.public.bin"}, filesIn(t, "in"))
	}
}

func TestMistakesInABatch(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	saveCubics(t, "w.json", "w.txt", "w.proof.bin")
	require.NoError(t, os.WriteFile("witness.public.bin", load(t, "pk"), 0o600))
	fail(t, 2, "name the witnesses", batchLine)
	fail(t, 2, "standard input", batchLine+"-")
	fail(t, 2, "--out must be a folder", batchLine+"--out - witness")
	fail(t, 2, "the proofs of w.json and w.txt would have the same name", batchLine+"w.json w.txt")
	fail(t, 2, "writing w.proof.bin would replace w.proof.bin", batchLine+"--out . w.json w.proof.bin")
	fail(t, 1, "pass --force to replace it", batchLine+"--out . witness")
	fail(t, 1, "make the folder for the proofs", batchLine+"--out vk witness")
	fail(t, 1, "found no witness in *.wtns", batchLine+"*.wtns")
	fail(t, 1, "found no witness in", batchLine+t.TempDir())
}

// cancelOn cancels once a text has been written.
type cancelOn struct {
	text   string
	cancel func()
}

func (c cancelOn) Write(line []byte) (int, error) {
	if strings.Contains(string(line), c.text) {
		c.cancel()
	}
	return len(line), nil
}

func TestACancelledBatchLeavesWholePairsOfFiles(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	var paths []string
	for i := range 50 {
		paths = append(paths, fmt.Sprintf("in/%02d.json", i))
	}
	saveCubics(t, paths...)
	saveText(t, paths[10], "{}")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout strings.Builder
	require.Equal(t, 1, cli.Run(ctx, strings.Fields(batchLine+"--json in"), &stdout, cancelOn{paths[10], cancel}))
	var report struct {
		Error  string
		Proved int
	}
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), &report))
	require.Contains(t, report.Error, "context canceled")
	require.GreaterOrEqual(t, report.Proved, 9)
	require.Len(t, filesIn(t, "out"), 2*report.Proved)
}

func TestBatchOfCircomInputs(t *testing.T) {
	productWorkspace(t)
	succeed(t, "wc")
	succeed(t, "prepare --key circuit.zkey --generator circuit.wasm --out circuit.gnitro")
	require.NoError(t, os.WriteFile("again.json", load(t, "input.json"), 0o600))
	for _, key := range []string{"circuit.zkey --generator circuit.wasm", "circuit.gnitro"} {
		o := run(t, "batch --out out input.json assert.json again.json witness.wtns --key "+key)
		require.Equal(t, 1, o.code)
		require.Regexp(t, `failed +assert.json: `, o.stderr)
		require.Regexp(t, `generator +compiled`, o.stderr)
		require.Len(t, filesIn(t, "out"), 6)
		for _, name := range []string{"input", "again", "witness"} {
			succeed(t, fmt.Sprintf("verify --vk circuit.zkey --proof out/%s.proof.json --public out/%[1]s.public.json", name))
		}
		require.NoError(t, os.RemoveAll("out"))
	}
	require.Contains(t, run(t, "batch --out out --key circuit.zkey input.json").stderr, "pass the circuit's .wasm as --generator")
}
