package solver

import (
	"math/big"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/stretchr/testify/require"
)

const trustedCalls = 40

// withWrongHint splits in[0] + i into bits, for each i below trustedCalls. Its native hint is wrong on values from 1000 on.
// It counts the calls of that, and those of a hint of the user's.
func withWrongHint(t *testing.T) (s *Solver[element], natives, users *atomic.Int32, option gnarksolver.Option) {
	natives, users = new(atomic.Int32), new(atomic.Int32)
	s = compiled(t, gadget(func(api frontend.API, in variables) error {
		must(api.NewHint(scramble, 1, in[0]))
		for i := range trustedCalls {
			api.ToBinary(api.Add(in[0], i), 12)
			rangecheck.New(api).Check(api.Add(in[0], i), 12)
		}
		api.AssertIsEqual(in[0], in[1])
		return nil
	}).compile(t, 2), Config{})
	use := &s.program.hints[slices.IndexFunc(s.program.hints, func(h hintUse[element]) bool { return h.name == nBitsHint })]
	use.ours = func(m *machine[element], in []uint32, out wireRange) bool {
		natives.Add(1)
		nBits(m, in, out)
		if value, _ := m.unsigned(in[0]); value >= 1000 {
			m.setWire(out.first, 2)
		}
		return true
	}
	return s, natives, users, gnarksolver.OverrideHint(gnarksolver.GetHintID(scramble), func(q *big.Int, in, out []*big.Int) error {
		users.Add(1)
		return scramble(q, in, out)
	})
}

// attempt solves once, and says whether to solve again.
func attempt(t *testing.T, s *Solver[element], a Attempt[element], x, y int, opts ...gnarksolver.Option) (retry bool, err error) {
	wires := make([]element, s.Wires)
	commit := func(int, []element, func([]element)) (element, error) { return digest(s.Field, wires[:1]), nil }
	if err = s.Solve(t.Context(), wires, assign(t, x, y), Callbacks[element]{Commit: commit}, opts...); err == nil {
		err = s.Check(wires)
	}
	return a.ShouldRetry(t.Context(), err, wires), err
}

func TestANativeHintThatDiffersAtOnceIsNeverUsed(t *testing.T) {
	s, natives, _, option := withWrongHint(t)
	for range 2 {
		_, err := attempt(t, s, s.NewAttempt(), 2000, 2000, option, gnarksolver.WithNbTasks(1))
		require.NoError(t, err)
		require.EqualValues(t, 1, natives.Load())
	}
	require.Equal(t, 1, s.trust.refutations(), "the other hints stay native")
}

func TestANativeHintThatDiffersLaterIsFoundOut(t *testing.T) {
	s, natives, _, option := withWrongHint(t)
	_, err := attempt(t, s, s.NewAttempt(), 5, 5, option)
	require.NoError(t, err)
	require.EqualValues(t, trustedCalls, natives.Load())

	beside := s.NewAttempt()
	retry, err := attempt(t, s, s.NewAttempt(), 990, 990, option)
	require.Error(t, err)
	require.True(t, retry)
	retry, _ = attempt(t, s, beside, 1, 2, option)
	require.True(t, retry, "a solve that began before the hint was off may have used it")

	natives.Store(0)
	_, err = attempt(t, s, s.NewAttempt(), 990, 990, option)
	require.NoError(t, err)
	retry, err = attempt(t, s, s.NewAttempt(), 990, 991, option)
	require.Error(t, err)
	require.False(t, retry)
	require.Zero(t, natives.Load())
}

func TestABadWitnessIsSolvedOnceAndTurnsNothingOff(t *testing.T) {
	s, _, users, option := withWrongHint(t)
	retry, err := attempt(t, s, s.NewAttempt(), 5, 6, option)
	require.Error(t, err)
	require.False(t, retry)
	require.EqualValues(t, 1, users.Load())
	require.Zero(t, s.trust.refutations())
}

func TestHintsAreCountedAndTimed(t *testing.T) {
	s, _, _, option := withWrongHint(t)
	var report []HintCalls
	ctx, wires := ReportHints(t.Context(), func(calls []HintCalls) { report = calls }), make([]element, s.Wires)
	commit := func(int, []element, func([]element)) (element, error) { return digest(s.Field, wires[:1]), nil }
	counts := func(list []HintCalls) map[string][2]int {
		byName := map[string][2]int{}
		for _, h := range list {
			byName[h.Name] = [2]int{h.Calls, h.Native}
		}
		return byName
	}
	want := map[string][2]int{
		nBitsHint: {trustedCalls, trustedCalls}, decomposeHint: {trustedCalls, trustedCalls}, countHint: {1, 1},
		MaskHint: {1, 0}, gnarksolver.GetHintName(scramble): {1, 0},
	}
	require.Equal(t, want, counts(EstimateHints(&s.Summary, must(s.Original()).ConstraintSystem)))
	for range 2 {
		require.NoError(t, s.Solve(ctx, wires, assign(t, 5, 5), Callbacks[element]{Commit: commit}, option))
		require.Equal(t, want, counts(report))
		require.Positive(t, report[0].Time)
	}
	decompose := registered(t, decomposeHint)
	override := gnarksolver.OverrideHint(gnarksolver.GetHintID(decompose), func(q *big.Int, in, out []*big.Int) error { return decompose(q, in, out) })
	require.NoError(t, s.Solve(ctx, wires, assign(t, 5, 5), Callbacks[element]{Commit: commit}, option, override))
	require.Equal(t, [2]int{trustedCalls, 0}, counts(report)[decomposeHint])
}

func TestEveryLayoutWithSizesIsTheLinkedGnarks(t *testing.T) {
	for name, known := range layouts {
		fits := func(l layout) bool { return l.fits(registered(t, name), ecc.BN254.ScalarField()) }
		require.True(t, slices.ContainsFunc(known, fits), name)
		require.False(t, known[0].fits(scramble, ecc.BN254.ScalarField()), name)
	}
}
