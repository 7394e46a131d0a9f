package cli_test

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

const proveLine = "--circuit circuit --key pk --witness witness --out proof"

type outcome struct {
	code           int
	stdout, stderr string
}

// run takes a command line with no quoting. Of a flag that is given twice, the last counts.
func run(t *testing.T, line string, more ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), slices.Concat(strings.Fields(line), more), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, line string, more ...string) outcome {
	t.Helper()
	o := run(t, line, more...)
	require.Zero(t, o.code, "prove %s:\n%s", line, o.stderr)
	return o
}

// fail also requires that the working directory is left as it was.
func fail(t *testing.T, code int, message, line string) outcome {
	t.Helper()
	before := snapshot(t)
	o := run(t, line)
	require.Equal(t, code, o.code, "prove %s:\n%s", line, o.stderr)
	require.Contains(t, o.stderr, message, "prove %s", line)
	require.Empty(t, o.stdout)
	require.Equal(t, before, snapshot(t), "prove %s", line)
	return o
}

func snapshot(t *testing.T) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = string(load(t, entry.Name()))
	}
	return files
}

func load(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return content
}

func save(t *testing.T, name string, object io.WriterTo) {
	t.Helper()
	var content bytes.Buffer
	_, err := object.WriteTo(&content)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, content.Bytes(), 0o600))
}

// workspace enters a new folder with the files circuit, witness, pk and vk, all written by gnark.
func workspace(t *testing.T, statement testcircuits.Statement) groth16.ProvingKey {
	t.Helper()
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	ccs := statement.Compile(t)
	pk, vk, err := groth16.Setup(ccs)
	require.NoError(t, err)
	full, _ := testcircuits.Satisfy(t, 3)
	for name, object := range map[string]io.WriterTo{"circuit": ccs, "witness": full, "pk": pk, "vk": vk} {
		save(t, name, object)
	}
	return pk
}

// backends lists the values of --backend that work in this build.
func backends() []string {
	if _, err := auto.Cards(); err != nil {
		return []string{"cpu"}
	}
	return []string{"cpu", "cuda"}
}
