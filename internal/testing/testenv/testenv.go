// Package testenv gives tests their surroundings: a CUDA driver, and real files from other projects.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// OnCard reports whether the tests are to use a real card, as under `make test-gpu`.
func OnCard() bool { return os.Getenv("GNITRO_TEST_GPU") != "" }

// Large reports whether to try the sizes that only a card, under no sanitizer, does in good time.
func Large() bool { return OnCard() && !testing.Short() }

// NeedCard skips a test that is too large for the emulator.
func NeedCard(t testing.TB) {
	t.Helper()
	if !Large() {
		t.Skip("needs a card: run make test-gpu")
	}
}

// NeedOldGnark skips a test unless it may download and compile older versions of gnark.
func NeedOldGnark(t testing.TB) {
	if os.Getenv("GNITRO_TEST_OLD_GNARK") == "" {
		t.Skip("downloads and compiles older versions of gnark: set GNITRO_TEST_OLD_GNARK=1")
	}
}

// WithGnark runs a go command in the repository's root, against that version of gnark.
func WithGnark(t testing.TB, version string, command ...string) {
	t.Helper()
	output, err := exec.Command(filepath.Join(Root(t), "scripts", "with-gnark"), append([]string{version}, command...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// Root returns the module's folder, which the working directory must be in.
func Root(t testing.TB) string {
	t.Helper()
	folder, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
		require.NotEqual(t, folder, filepath.Dir(folder), "no go.mod above the working directory")
		folder = filepath.Dir(folder)
	}
}

// Data returns the folder of a set of files from another project, or skips the test. Such files are
// not ours to ship, so they are read from $GNITRO_TESTDATA or from shared/testdata beside the clone.
func Data(t testing.TB, set string) string {
	t.Helper()
	sets := os.Getenv("GNITRO_TESTDATA")
	if sets == "" {
		sets = filepath.Join(Root(t), "..", "shared", "testdata")
	}
	folder := filepath.Join(sets, set)
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("needs the %s files: set GNITRO_TESTDATA", set)
	}
	return folder
}

// EVM returns a function that runs test/evm/call.js in the working directory, or skips the test.
func EVM(t testing.TB) func(contract string, calldata ...string) string {
	t.Helper()
	folder := filepath.Join(Root(t), "test", "evm")
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		t.Skip("needs solc and an EVM: run npm ci --prefix test/evm")
	}
	return func(contract string, calldata ...string) string {
		output, err := exec.Command("node", append([]string{filepath.Join(folder, "call.js"), contract}, calldata...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
}

// CircomTools returns a function that runs circom2 or snarkjs in the working directory, and the folder
// of the tests' circuits and of circomlib. It skips the test where they are missing.
func CircomTools(t testing.TB) (run func(tool string, args ...string) string, folder string) {
	t.Helper()
	folder = filepath.Join(Root(t), "test", "circom")
	_, errModules := os.Stat(filepath.Join(folder, "node_modules"))
	if _, err := exec.LookPath("node"); err != nil || errModules != nil {
		t.Skip("needs Node, snarkjs and circom: run npm ci --prefix test/circom")
	}
	return func(tool string, args ...string) string {
		output, err := exec.Command(filepath.Join(folder, "node_modules", ".bin", tool), args...).CombinedOutput()
		require.NoError(t, err, "%s %v: %s", tool, args, output)
		return string(output)
	}, folder
}

// Snarkjs returns a function that runs JavaScript in the working directory, with that npm package as snarkjs, and
// returns its output. One script can take many steps in the time that the command takes to start. It skips the
// test where the package is missing.
func Snarkjs(t testing.TB, name string) func(script string) string {
	t.Helper()
	_, folder := CircomTools(t)
	module := filepath.Join(folder, "node_modules", name)
	if _, err := os.Stat(module); err != nil {
		t.Skipf("needs %s: run npm ci --prefix test/circom", name)
	}
	return func(script string) string {
		t.Helper()
		command := exec.Command("node", "-", module)
		command.Stdin = strings.NewReader(`const snarkjs = require(process.argv[2]), assert = require("assert");
			(async () => {` + script + `})().then(() => process.stdout.write("", () => process.exit()));`)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
}
