// Package testenv gives tests their surroundings: a CUDA driver, and real files from other projects.
package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// OnCard reports whether the tests are to use a real card, as under `make test-gpu`.
func OnCard() bool { return os.Getenv("GNITRO_TEST_GPU") != "" }

// NeedCard skips a test that is too large for the emulator.
func NeedCard(t testing.TB) {
	t.Helper()
	if !OnCard() {
		t.Skip("needs a card: run make test-gpu")
	}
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
