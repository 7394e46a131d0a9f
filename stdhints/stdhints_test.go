package stdhints_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/consensys/gnark/constraint/solver"
	_ "github.com/consensys/gnark/std"
	"github.com/stretchr/testify/require"

	_ "github.com/gnitro/gnitro/stdhints"
)

func TestRegistersWhatGnarkStdDoesAndPrintsNothingElse(t *testing.T) {
	var want []string
	for _, hint := range solver.GetRegisteredHints() {
		want = append(want, solver.GetHintName(hint))
	}
	output, err := exec.Command("go", "run", "./testdata/list").Output()
	require.NoError(t, err)
	require.ElementsMatch(t, want, strings.Split(strings.TrimSpace(string(output)), "\n"))
}
