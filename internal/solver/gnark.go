package solver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// leftToGnark returns a solver that compiles nothing. It reads the original now, so that a damaged one
// fails the loading and not each solve.
func leftToGnark[F comparable](system *circuit.System[F], config Config, reason error) (*Solver[F], error) {
	original, err := system.Original()
	if err != nil {
		return nil, err
	}
	s := &Solver[F]{System: system, reveal: config.Reveal, WhyGnark: reason}
	if original.Ordered {
		s.nativeInGnark = s.safeNativeHints(original.Core)
	}
	return s, nil
}

// solveWithGnark runs gnark's whole solver, made safe for concurrent use.
func (s *Solver[F]) solveWithGnark(ctx context.Context, wires []F, w witness.Witness, commit Commit[F], config gnarksolver.Config) error {
	original, err := s.Original()
	if err != nil {
		return err
	}
	hints := map[gnarksolver.HintID]gnarksolver.Hint{}
	maps.Copy(hints, config.HintFunctions)
	hints[circuit.CommitmentHint], config.HintFunctions = s.commitmentAsHint(commit), hints
	if err := s.guardHints(ctx, hints, s.nativeInGnark); err != nil {
		return err
	}
	if !original.Ordered {
		config.NbTasks = 1 // Then gnark solves on the calling goroutine, where its panics can be recovered.
	}
	own := gnarktypes.CopySystem[F](s.Curve, original.ConstraintSystem)
	own.Core.Blueprints = blueprintsForOneSolve(ctx, original.Core.Blueprints)
	if lock := sharedStateLock(original.Core.Blueprints); lock != nil {
		lock.Lock()
		defer lock.Unlock()
	}

	var solution any
	if failure := guard.Isolate(func() error {
		solution, err = own.Solve(w, func(c *gnarksolver.Config) error { *c = config; return nil })
		return nil
	}); failure != nil {
		return fmt.Errorf("gnark's solver: %w", failure)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return s.classify(err, original.Ordered)
	}
	solved := gnarktypes.Wires[F](solution)
	parallel.Copy(wires, solved)
	parallel.Clear(solved)
	return nil
}

// classify gives an error of gnark's solver the type that the compiled solver's would have.
func (s *Solver[F]) classify(err error, ordered bool) error {
	var aborted blueprintError
	switch unsatisfied, isUnsatisfied := gnarktypes.AsUnsatisfied(s.Curve, err); {
	case errors.As(err, &aborted) || errors.As(unsatisfied.Err, &aborted): // In v0.14, gnark's error does not unwrap.
		return aborted
	case isUnsatisfied && !s.reveal:
		return s.Unsatisfied(unsatisfied.CID, nil, nil)
	case isUnsatisfied || errors.As(err, new(*HintError)) || errors.Is(err, circuit.ErrMalformed):
		return err
	case ordered: // Nothing else can fail but a hint that has no guard to name it.
		return &HintError{Err: err}
	}
	return fmt.Errorf("%w: %w", circuit.ErrMalformed, err)
}

// blueprintsForOneSolve has fresh lookup blueprints, since gnark keeps a solve's lookup results in them.
func blueprintsForOneSolve(ctx context.Context, originals []constraint.Blueprint) []constraint.Blueprint {
	own := slices.Clone(originals)
	for i, blueprint := range originals {
		solvable, isSolvable := blueprint.(constraint.BlueprintSolvable[constraint.U64])
		switch kind := circuit.KindOf(blueprint); {
		case kind == circuit.Lookup:
			own[i] = &circuit.LookupTable{EntriesCalldata: blueprint.(*circuit.LookupTable).EntriesCalldata}
		case kind == circuit.Row:
			own[i] = cancellableRow{blueprint.(*constraint.BlueprintGenericR1C), ctx}
		case kind == circuit.GKR:
			own[i] = guardedBlueprint{solvable, guard.Recover, originals}
		case kind == circuit.Custom && isSolvable:
			own[i] = guardedBlueprint{solvable, guard.Isolate, originals}
		}
	}
	return own
}

// cancellableRow stops gnark's solver, which takes no context: once ctx is done, every row reads 1·1 = 0.
type cancellableRow struct {
	*constraint.BlueprintGenericR1C
	ctx context.Context
}

func (s cancellableRow) DecompressR1C(row *constraint.R1C, instruction constraint.Instruction) {
	if s.BlueprintGenericR1C.DecompressR1C(row, instruction); s.ctx.Err() != nil {
		one := constraint.Term{CID: constraint.CoeffIdOne}
		*row = constraint.R1C{L: constraint.LinearExpression{one}, R: constraint.LinearExpression{one}}
	}
}

// commitmentAsHint takes the commitment's number, the wires that are hashed, then those committed to.
func (s *Solver[F]) commitmentAsHint(commit Commit[F]) gnarksolver.Hint {
	return func(_ *big.Int, inputs, outputs []*big.Int) error {
		index := int(inputs[0].Int64())
		convert := func(values []F, integers []*big.Int) {
			parallel.Ranges(len(values), convertGrain, func(begin, end int) {
				for i := begin; i < end; i++ {
					s.Field.SetBigInt(&values[i], integers[i])
				}
			})
		}
		hashed := make([]F, len(s.Commitments[index].PublicAndCommitmentCommitted))
		convert(hashed, inputs[1:])
		committed := inputs[1+len(hashed):][:len(s.Commitments[index].PrivateCommitted)]
		challenge, err := commit(index, hashed, func(values []F) { convert(values, committed) })
		s.Field.BigInt(&challenge, outputs[0])
		return err
	}
}

// stateLocks has a mutex for each live system with state that cannot be copied, as GKR's.
var stateLocks sync.Map

// sharedStateLock returns the mutex that all solves of a system share, or nil if it needs none.
func sharedStateLock(blueprints []constraint.Blueprint) *sync.Mutex {
	for _, blueprint := range blueprints {
		_, stateful := blueprint.(constraint.BlueprintStateful[constraint.U64])
		if _, copied := blueprint.(*circuit.LookupTable); !stateful || copied {
			continue
		}
		// All shallow copies of a system share the array of blueprints, so its address identifies the system.
		key := weak.Make(&blueprints[0])
		lock, known := stateLocks.LoadOrStore(key, new(sync.Mutex))
		if !known {
			runtime.AddCleanup(&blueprints[0], func(key weak.Pointer[constraint.Blueprint]) { stateLocks.Delete(key) }, key)
		}
		return lock.(*sync.Mutex)
	}
	return nil
}
