package prover_test

import (
	"crypto/sha256"
	"hash"
	"math/big"
	"runtime"
	"testing"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/witness"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/prover"
)

func withEveryCallback(api frontend.API, x, y frontend.Variable) error {
	api.Println(y)
	if err := testcircuits.OneCommitment(api, x, y); err != nil {
		return err
	}
	return testcircuits.Hinted(api, x, y)
}

// endsOnWrite is a hash, and a logger's output.
type endsOnWrite struct {
	hash.Hash
	end func()
}

func (w endsOnWrite) Write([]byte) (int, error) {
	w.end()
	return 0, nil
}

func solving(opts ...gnarksolver.Option) gnarkbackend.ProverOption {
	return gnarkbackend.WithSolverOptions(append(opts, gnarksolver.WithHints(testcircuits.Cube), gnarksolver.WithNbTasks(4))...)
}

func TestACallbackThatEndsAbruptlyFailsOnlyItsProof(t *testing.T) {
	k := newKeyed(t, withEveryCallback)
	quiet := gnarksolver.WithLogger(zerolog.Nop())
	for _, opts := range bothSolvers {
		p := k.prover(t, cpu.New(), opts...)
		for message, end := range map[string]func(){"panicked: no": func() { panic("no") }, "called runtime.Goexit": runtime.Goexit} {
			hint := func(*big.Int, []*big.Int, []*big.Int) error { end(); return nil }
			writer := endsOnWrite{sha256.New(), end}
			for callback, options := range map[string][]gnarkbackend.ProverOption{
				"hint": {gnarkbackend.WithSolverOptions(
					quiet, gnarksolver.WithNbTasks(4), gnarksolver.OverrideHint(gnarksolver.GetHintID(testcircuits.Cube), hint),
				)},
				"hash":          {solving(quiet), gnarkbackend.WithProverHashToFieldFunction(writer)},
				"logger":        {solving(gnarksolver.WithLogger(zerolog.New(writer)))},
				"solver option": {solving(func(*gnarksolver.Config) error { end(); return nil })},
				"prover option": {func(*gnarkbackend.ProverConfig) error { end(); return nil }},
			} {
				require.ErrorContains(t, k.proveAndVerify(t, p, 3, options...), message, callback)
				_, _, err := p.ProveBytes(t.Context(), []byte(satisfying), options...)
				if callback == "hint" {
					require.ErrorIs(t, err, witness.ErrInvalidWitness)
					require.ErrorContains(t, err, "testcircuits.Cube fails on it")
				} else {
					require.ErrorContains(t, err, message, callback)
					require.NotErrorIs(t, err, witness.ErrInvalidWitness, callback)
				}
				require.NoError(t, k.proveAndVerify(t, p, 3, solving(quiet)), "after the %s", callback)
			}
		}
	}
}

func TestNilGnarkOptionsAreIgnored(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	full, _ := testcircuits.Satisfy(t, 3)
	nils := []gnarkbackend.ProverOption{nil, gnarkbackend.WithSolverOptions(nil, nil), nil}
	for _, opts := range bothSolvers {
		p := k.prover(t, cpu.New(), opts...)
		require.NoError(t, k.proveAndVerify(t, p, 3, nils...))
		require.NoError(t, prover.CrossCheck(t.Context(), p, p, k.vk, full, nils...))

		noFunction := gnarksolver.OverrideHint(gnarksolver.GetHintID(testcircuits.Cube), nil)
		hinted := newKeyed(t, testcircuits.Hinted)
		err := hinted.proveAndVerify(t, hinted.prover(t, cpu.New(), opts...), 3, gnarkbackend.WithSolverOptions(noFunction))
		require.ErrorIs(t, err, solver.ErrMissingHints)
	}
}

// gnark's solver runs lookups and the hints of range checks by itself, with errors of its own.
func TestAValueOutOfRangeIsTheWitnessesFault(t *testing.T) {
	k := newKeyed(t, testcircuits.Lookups)
	for _, opts := range bothSolvers {
		for _, inputs := range []string{`{"X": 987654, "Y": 35}`, `{"X": 3, "Y": 987654321987}`} {
			_, _, err := k.prover(t, cpu.New(), opts...).ProveBytes(t.Context(), []byte(inputs))
			require.ErrorIs(t, err, witness.ErrInvalidWitness)
			require.NotContains(t, err.Error(), "987654")
		}
	}
}
