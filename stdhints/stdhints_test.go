package stdhints_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/consensys/gnark/constraint/solver"
	_ "github.com/consensys/gnark/std"
	"github.com/stretchr/testify/require"

	_ "github.com/gnitro/gnitro/stdhints"
)

func TestRegistersWhatGnarkStdDoesAndPrintsNothing(t *testing.T) {
	arguments := []string{"run", "./testdata/missing"}
	names := map[string]string{}
	for _, hint := range solver.GetRegisteredHints() {
		// gnark v0.14 has hints for circuits on BW6-633, a curve that gnitro lacks.
		if name := solver.GetHintName(hint); strings.HasPrefix(name, "github.com/consensys/") && !strings.Contains(name, "bls24315") {
			id := fmt.Sprint(solver.GetHintID(hint))
			arguments, names[id] = append(arguments, id), name
		}
	}
	require.Greater(t, len(names), 50)
	output, err := exec.Command("go", arguments...).Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		require.Empty(t, names[strings.TrimSpace(line)], "this hint is missing")
	}
	require.Equal(t, "done\n", string(output))
}
