package prover_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// forkEdits give three of gnark v0.14.0's hints another meaning under the same name, and adapt the gadgets that call them.
var forkEdits = []struct{ file, from, to string }{
	// The inputs change places, which the first call shows.
	{"std/math/bitslice/partition.go", "partitionHint, 2, split, v)", "partitionHint, 2, v, split)"},
	{"std/math/bitslice/hints.go", "if !inputs[0].IsUint64()", "inputs[0], inputs[1] = inputs[1], inputs[0]\nif !inputs[0].IsUint64()"},
	// One pair of bytes has another result, which only a late call shows.
	{"std/math/uints/hints.go", "outputs[0].Xor(inputs[0], inputs[1])", `outputs[0].Xor(inputs[0], inputs[1])
		if inputs[0].Int64() == 200 && inputs[1].Int64() == 1 { outputs[0].SetInt64(7) }`},
	// The counts are doubled, and those are compared only after a failure.
	{"std/internal/logderivarg/logderivarg.go", "histo[string(buf)]))", "2*histo[string(buf)]))"},
	{"std/internal/logderivarg/logderivarg.go", "api.DivUnchecked(exps[i],", "api.DivUnchecked(api.Div(exps[i], 2),"},
}

func TestAForkOfGnarkWithOtherHints(t *testing.T) {
	testenv.NeedOldGnark(t)
	root, folder := testenv.Root(t), t.TempDir()
	goTool := func(args ...string) string {
		command := exec.Command("go", args...)
		command.Dir, command.Env, command.Stderr = root, append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0"), t.Output()
		output, err := command.Output()
		require.NoError(t, err)
		return strings.TrimSpace(string(output))
	}
	const gnark = "github.com/consensys/gnark"
	fork, modfile := filepath.Join(folder, "gnark"), filepath.Join(folder, "go.mod")
	require.NoError(t, os.CopyFS(fork, os.DirFS(goTool("list", "-f", "{{.Dir}}", gnark))))
	rewrite := func(source, target, from, to string) {
		text, err := os.ReadFile(source)
		require.NoError(t, err)
		require.Contains(t, string(text), from)
		require.NoError(t, os.WriteFile(target, []byte(strings.Replace(string(text), from, to, 1)), 0o600))
	}
	for _, e := range forkEdits {
		rewrite(filepath.Join(fork, e.file), filepath.Join(fork, e.file), e.from, e.to)
	}
	rewrite(filepath.Join(root, "go.sum"), filepath.Join(folder, "go.sum"), "", "")
	rewrite(filepath.Join(root, "go.mod"), modfile, "require (", "replace "+gnark+" => "+fork+"\nrequire (")

	lines := strings.Split(goTool("run", "-modfile", modfile, "./prover/testdata/fork"), "\n")
	require.Equal(t, []string{
		"solves: 2", "native: DecomposeHint xorHint", // The counts are found out.
		"solves: 2", "native: DecomposeHint", // So is the pair of bytes.
		"solves: 1", "native: DecomposeHint",
		"solves: 1", "refused",
	}, lines)
}
