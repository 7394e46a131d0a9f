package solver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/solver/oldhints"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestCircuitsOfOlderGnarksAreSolved(t *testing.T) {
	testenv.NeedOldGnark(t)
	for _, version := range []string{"v0.14.0", "v0.15.0"} {
		folder := t.TempDir()
		testenv.WithGnark(t, version, "run", "./internal/solver/testdata/gadgets", folder)
		used := map[string]bool{}
		for _, path := range must(filepath.Glob(filepath.Join(folder, "*.r1cs"))) {
			t.Run(version+"/"+filepath.Base(path), func(t *testing.T) { solveOld(t, strings.TrimSuffix(path, ".r1cs"), used) })
		}
		for name := range circuit.OldHints {
			require.True(t, used[name], "no circuit calls %s", name)
		}
	}
}

func solveOld(t *testing.T, path string, used map[string]bool) {
	c := must(gnarkfile.DecodeCircuit(must(os.ReadFile(path + ".r1cs"))))
	require.Empty(t, c.MissingHints())
	for _, name := range c.Hints {
		used[name] = true
		require.False(t, oldhints.MayHaveChanged(name), name)
	}
	w := must(witness.New(c.System.Field()))
	require.NoError(t, w.UnmarshalBinary(must(os.ReadFile(path+".witness"))))
	s := compiled(t, c.System, Config{MinTail: 1000})
	ours, err := solveWithTail(t, s, w, nil)
	require.NoError(t, err)
	require.Zero(t, s.trust.refutations())
	if len(s.Commitments) > 0 {
		require.Greater(t, len(tailWires(s)), (s.Wires-s.Commitments[0].CommitmentIndex)*9/10)
		require.True(t, slices.Equal(ours, must(solveWithTail(t, s, w, tailOnBackEnd(t, s)))))
	}
	require.True(t, slices.Equal(ours, must(solve(t, compiled(t, c.System, Config{UseGnark: true}), w))))
}
