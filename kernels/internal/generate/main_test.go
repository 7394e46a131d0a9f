package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedSourcesAreCurrent(t *testing.T) {
	const folder = "../../generated"
	want, err := sources()
	require.NoError(t, err)
	committed, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, committed, len(want), "run make kernels")
	for _, file := range committed {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		require.NoError(t, err)
		require.True(t, want[file.Name()] == string(text), "%s is stale: run make kernels", file.Name())
	}
}
