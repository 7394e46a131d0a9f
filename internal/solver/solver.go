// Package solver finds a circuit's wires. gnark interprets the constraint list on every solve. Here
// it is compiled once, in three steps:
//
//   - decode.go turns instructions into nodes, and drops the rows that only check.
//   - plan.go groups nodes into tasks that one core runs with no barrier.
//   - emit.go writes each task's code, sharing expressions and inversions.
//
// schedule.go then runs tasks as their inputs become ready, each on a machine (machine.go).
// cache.go stores the program for a prepared file.
package solver

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/consensys/gnark/backend/witness"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/parallel"
)

// Config says how to solve.
type Config struct {
	// UseGnark skips compiling.
	UseGnark bool
	// Reveal puts wire values in the error for an unsatisfied constraint.
	Reveal bool
}

// Commit returns the challenge of a commitment, given the wires that are hashed with it. Calling
// committed writes the values of the wires that it commits to.
type Commit[F comparable] func(index int, hashed []F, committed func(values []F)) (F, error)

// Solver is safe for concurrent use: all that a solve changes is in its own run.
type Solver[F comparable] struct {
	*circuit.System[F]
	// WhyGnark says why gnark's solver is used, and is nil where the system is compiled.
	WhyGnark error

	reveal  bool
	program *program[F]
	check   func(wires []F) error // Replaces the system's, unless it is nil.
	runs    sync.Pool
}

// unsupported is the panic by which compiling leaves a system to gnark.
type unsupported struct{ error }

func unsupportedf(format string, args ...any) unsupported {
	return unsupported{fmt.Errorf(format, args...)}
}

// New compiles a system, unless it has something that only gnark's solver knows.
func New[F comparable](system *circuit.System[F], config Config) (s *Solver[F], err error) {
	s = &Solver[F]{System: system, reveal: config.Reveal}
	if config.UseGnark {
		s.WhyGnark = errors.New("it was asked for")
		return s, nil
	}
	original, err := system.Original()
	if err != nil {
		return nil, err
	}
	if hasOldGKR(original.Core) {
		s.WhyGnark = errors.New("it has a GKR circuit")
		return s, nil
	}
	// Planning indexes arrays with every number that the system holds, so a bad one panics there.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unsupported:
			s.WhyGnark = cause.error
		default:
			s, err = nil, fmt.Errorf("damaged circuit: %v", cause)
		}
	}()
	s.program = newPlan(system, original.Core).emit()
	return s, nil
}

// Given returns the solver of a circuit whose wires are all inputs, and whose rows only check knows.
func Given[F comparable](summary circuit.Summary, f *curve.Field[F], check func(wires []F) error) *Solver[F] {
	system := &circuit.System[F]{Summary: summary, Field: f}
	return &Solver[F]{System: system, program: &program[F]{System: system}, check: check}
}

// Solve writes the value of every wire. Rows that define no wire may be left unchecked: the caller
// must check all rows, with Check or on a back end.
func (s *Solver[F]) Solve(
	ctx context.Context, wires []F, w witness.Witness, commit Commit[F], opts ...gnarksolver.Option,
) error {
	inputs, err := s.Inputs(w)
	if err != nil {
		return err
	}
	if s.program == nil {
		return s.solveWithGnark(ctx, wires, w, commit, opts)
	}
	config, err := gnarksolver.NewConfig(opts...)
	if err != nil {
		return err
	}
	r, ok := s.runs.Get().(*run[F])
	if !ok {
		r = newRun(s.program)
	}
	defer s.runs.Put(r)
	if err := r.bindHints(config.HintFunctions); err != nil {
		return err
	}

	wires[0] = s.Field.One
	parallel.Ranges(len(inputs), 1<<16, func(begin, end int) { copy(wires[1+begin:], inputs[begin:end]) })
	failed := r.execute(ctx, wires, commit, config.NbTasks)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.printLogs(config.Logger, wires, failed.place); err != nil || failed.err == nil {
		return err
	}
	// gnark would have stopped at a broken constraint before it came to the hint that failed.
	if err := s.System.Check(wires, failed.place, s.reveal); err != nil {
		return err
	}
	return failed.err
}

// Check returns gnark's error for the constraint that its solver would name, or nil if all hold.
func (s *Solver[F]) Check(wires []F) error {
	if s.check != nil {
		return s.check(wires)
	}
	return s.System.Check(wires, circuit.Whole, s.reveal)
}

// CommitTo asks commit for the challenge of a commitment whose wires are known.
func (s *Solver[F]) CommitTo(index int, wires []F, commit Commit[F]) (F, error) {
	return commitTo(s.System, index, wires, commit)
}

func commitTo[F comparable](system *circuit.System[F], index int, wires []F, commit Commit[F]) (F, error) {
	gather := func(values []F, selected []int) {
		parallel.Ranges(len(selected), 1<<14, func(begin, end int) {
			for i := begin; i < end; i++ {
				values[i] = wires[selected[i]]
			}
		})
	}
	c := &system.Commitments[index]
	hashed := make([]F, len(c.PublicAndCommitmentCommitted))
	gather(hashed, c.PublicAndCommitmentCommitted)
	return commit(index, hashed, func(values []F) { gather(values, c.PrivateCommitted) })
}
