package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommittedChartShowsCommittedResults(t *testing.T) {
	drawn := filepath.Join(t.TempDir(), "proofs.svg")
	require.NoError(t, run("../../docs/proofs.json", drawn))
	want, err := os.ReadFile(drawn)
	require.NoError(t, err)
	committed, err := os.ReadFile("../../docs/proofs.svg")
	require.NoError(t, err)
	require.True(t, string(want) == string(committed), "draw the chart again")
}

func TestIncompleteResultsAreRefused(t *testing.T) {
	for input, message := range map[string]string{
		``:                                "no result",
		`{"benchmark": "proof", "ms": 1}`: `"proof" lacks`,
		`[INFO] loaded`:                   "invalid character",
	} {
		_, err := read(strings.NewReader(input))
		require.ErrorContains(t, err, message)
	}
}
