// Package solver finds a circuit's wires. gnark interprets the constraint list on every solve. Here
// it is compiled once, in three steps:
//
//   - decode.go turns instructions into nodes, drops the rows that only check, and predicts which wires
//     fit a machine word (degree.go).
//   - plan.go and tasks.go group nodes into tasks that one core runs with no barrier.
//     tail.go sets apart those that a back end can solve.
//   - emit.go writes each task's code, sharing expressions and inversions.
//
// schedule.go then runs tasks as their inputs become ready, each on a machine (machine.go).
// trust.go decides which native hints may stand in for gnark's.
// cache.go stores the program for a prepared file.
package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/consensys/gnark/backend/witness"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// A core takes a range of about 100 µs of work at a time.
const (
	// gatherGrain is the number of wires in a range, where they are picked out.
	gatherGrain = 1 << 14
	// convertGrain is the number of big integers in a range.
	convertGrain = 1 << 12
)

// Config says how to solve.
type Config struct {
	// UseGnark skips compiling.
	UseGnark bool
	// Reveal puts wire values in the error for an unsatisfied constraint.
	Reveal bool
	// MinTail is the fewest wires of a Tail. With 0, it is the size from which a card is faster.
	MinTail int
}

// Commit returns the challenge of a commitment, given the wires that are hashed with it. Calling
// committed writes the values of the wires that it commits to.
type Commit[F comparable] func(index int, hashed []F, committed func(values []F)) (F, error)

// Callbacks is what a solve asks of its caller, and tells it.
type Callbacks[F comparable] struct {
	// Commit may be nil where the circuit has no commitments.
	Commit Commit[F]
	// Solved, unless it is nil, is told that wires[:count] are final. It is called with growing counts, from
	// any of the solver's goroutines and maybe hundreds of times in a solve, so it must return at once.
	Solved func(count int)
	// TakeTail, unless it is nil, is offered the circuit's tail, if it has one. Where it returns true, a solve that
	// succeeds leaves those wires as they were.
	TakeTail func(*Tail[F]) bool
}

// Solver is safe for concurrent use: all that a solve changes is in its own run.
type Solver[F comparable] struct {
	*circuit.System[F]
	// WhyGnark says why gnark's solver is used, and is nil where the system is compiled.
	WhyGnark error

	reveal  bool
	program *program[F]
	trust   *trust
	tail    *Tail[F] // Nil where there is none.
	// idle has the runs of earlier solves. A sync.Pool would hide one from the other cores and drop it at a
	// collection, and a new run costs a large circuit 3 ms and then a page fault for every page of its words.
	idle chan *run[F]
	// nativeInGnark lists the hints that gnark's solver may run with no guard.
	nativeInGnark []gnarksolver.HintID
}

// New compiles a system, unless it has something that only gnark's solver knows.
func New[F comparable](system *circuit.System[F], config Config) (*Solver[F], error) {
	if config.UseGnark {
		return leftToGnark(system, config, errors.New("it was asked for"))
	}
	original, err := system.Original()
	if err != nil {
		return nil, err
	}
	if reason := whyUnsupported(original.Core); reason != nil {
		return leftToGnark(system, config, reason)
	}
	return newSolver(newPlan(system, original.Core).emit(cmp.Or(config.MinTail, defaultMinTail)), config), nil
}

func newSolver[F comparable](p *program[F], config Config) *Solver[F] {
	s := &Solver[F]{System: p.System, reveal: config.Reveal, program: p, trust: newTrust(p), idle: make(chan *run[F], runtime.GOMAXPROCS(0))}
	if p.firstTailTask < len(p.tasks) {
		s.tail = &Tail[F]{Batches: p.tail.batches, Known: p.tail.known, Solve: s.solveTail}
	}
	return s
}

func (s *Solver[F]) takeRun() *run[F] {
	select {
	case r := <-s.idle:
		return r
	default:
		return newRun(s.program, s.trust)
	}
}

// keepRun keeps at most one for each core.
func (s *Solver[F]) keepRun(r *run[F]) {
	select {
	case s.idle <- r:
	default:
	}
}

// Solve writes the value of every wire. Rows that define no wire may be left unchecked: the caller
// must check all rows, with Check or on a back end, and ask an Attempt before it blames the witness.
func (s *Solver[F]) Solve(
	ctx context.Context, wires []F, w witness.Witness, callbacks Callbacks[F], opts ...gnarksolver.Option,
) error {
	inputs, err := circuit.Inputs(&s.Summary, s.Field, w)
	if err != nil {
		return err
	}
	config, err := newGnarkConfig(opts)
	if err != nil {
		return err
	}
	if s.program == nil {
		return s.solveWithGnark(ctx, wires, w, callbacks.Commit, config)
	}
	r := s.takeRun()
	defer s.keepRun(r)
	r.report, _ = ctx.Value(reportKey{}).(func([]HintCalls))
	defer r.reportHints()
	if err := r.bindHints(config.HintFunctions); err != nil {
		return err
	}

	wires[0] = s.Field.One
	parallel.Copy(wires[1:], inputs)
	tasks := len(s.program.tasks)
	if s.tail != nil && callbacks.TakeTail != nil && callbacks.TakeTail(s.tail) {
		tasks = s.program.firstTailTask
	}
	failed := r.execute(ctx, wires, callbacks, config.NbTasks, 0, tasks)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.printLogs(config.Logger, wires, failed.position); err != nil || failed.err == nil {
		return err
	}
	if tasks < len(s.program.tasks) {
		if err := s.solveTail(ctx, wires); err != nil {
			return err
		}
	}
	// gnark would have stopped at a broken constraint before it came to the hint that failed.
	if err := s.System.Check(wires, failed.position, s.reveal); err != nil {
		return err
	}
	return failed.err
}

// solveTail needs no hint and no word: without the words of the earlier wires, it computes in the field.
func (s *Solver[F]) solveTail(ctx context.Context, wires []F) error {
	r := s.takeRun()
	defer s.keepRun(r)
	failed := r.execute(ctx, wires, Callbacks[F]{}, runtime.GOMAXPROCS(0), s.program.firstTailTask, len(s.program.tasks))
	return cmp.Or(ctx.Err(), failed.err)
}

// newGnarkConfig applies the caller's options, and ignores those that are nil.
func newGnarkConfig(opts []gnarksolver.Option) (config gnarksolver.Config, err error) {
	opts = slices.DeleteFunc(slices.Clone(opts), func(option gnarksolver.Option) bool { return option == nil })
	if len(opts) == 0 {
		return gnarksolver.NewConfig()
	}
	if err := guard.Isolate(func() (err error) {
		config, err = gnarksolver.NewConfig(opts...)
		return err
	}); err != nil {
		return config, fmt.Errorf("solver options: %w", err)
	}
	config.NbTasks = max(config.NbTasks, 1)
	return config, nil
}

// Check returns gnark's error for the constraint that its solver would name, or nil if all hold.
func (s *Solver[F]) Check(wires []F) error {
	return s.System.Check(wires, circuit.LastPosition, s.reveal)
}

// CommitTo asks commit for the challenge of a commitment whose wires are known.
func CommitTo[F comparable](system *circuit.Summary, index int, wires []F, commit Commit[F]) (F, error) {
	gather := func(values []F, selected []int) {
		parallel.Ranges(len(selected), gatherGrain, func(begin, end int) {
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
