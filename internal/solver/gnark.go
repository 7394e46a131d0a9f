package solver

import (
	"context"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/parallel"
)

// solveWithGnark runs gnark's whole solver, made safe for concurrent use.
func (s *Solver[F]) solveWithGnark(
	ctx context.Context, wires []F, w witness.Witness, commit Commit[F], opts []gnarksolver.Option,
) (err error) {
	original, err := s.Original()
	if err != nil {
		return err
	}
	// gnark keeps a solve's lookup results in the blueprints, so each solve gets fresh ones.
	own, _ := s.Types.System(original.ConstraintSystem)
	own.Core.Blueprints = slices.Clone(own.Core.Blueprints)
	for i, blueprint := range own.Core.Blueprints {
		if table, ok := blueprint.(*lookup); ok {
			own.Core.Blueprints[i] = &lookup{EntriesCalldata: table.EntriesCalldata}
		} else if rows, ok := blueprint.(*constraint.BlueprintGenericR1C); ok {
			own.Core.Blueprints[i] = stoppable{rows, ctx}
		}
	}
	if lock := sharedStateLock(original.Core.Blueprints); lock != nil {
		lock.Lock()
		defer lock.Unlock()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("gnark's solver panicked: %v", cause)
		}
	}()
	opts = append(slices.Clip(opts), gnarksolver.OverrideHint(commitmentHint, s.commitmentAsHint(commit)), s.guardHints(ctx))
	solution, err := own.Solve(w, opts...)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if unsatisfied, ok := s.Types.Unsatisfied(err); ok && !s.reveal {
		return s.Unsatisfied(unsatisfied.CID, nil, nil)
	} else if err != nil {
		return err
	}
	solved := s.Types.Wires(solution)
	parallel.Ranges(len(solved), 1<<16, func(begin, end int) { copy(wires[begin:end], solved[begin:end]) })
	parallel.Clear(solved)
	return nil
}

// stoppable gives gnark's solver, which takes no context, a row that cannot hold once it is to stop.
type stoppable struct {
	*constraint.BlueprintGenericR1C
	ctx context.Context
}

func (s stoppable) DecompressR1C(row *constraint.R1C, instruction constraint.Instruction) {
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
			parallel.Ranges(len(values), 1<<12, func(begin, end int) {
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

type lookup = constraint.BlueprintLookupHint[constraint.U64]

// stateLocks has a mutex for each live system with state that cannot be copied, as GKR's.
var stateLocks sync.Map

// sharedStateLock returns the mutex that all solves of a system share, or nil if it needs none.
func sharedStateLock(blueprints []constraint.Blueprint) *sync.Mutex {
	for _, blueprint := range blueprints {
		_, stateful := blueprint.(constraint.BlueprintStateful[constraint.U64])
		if _, copied := blueprint.(*lookup); !stateful || copied {
			continue
		}
		// All copies of the system share the array.
		key := weak.Make(&blueprints[0])
		lock, known := stateLocks.LoadOrStore(key, new(sync.Mutex))
		if !known {
			runtime.AddCleanup(&blueprints[0], func(key weak.Pointer[constraint.Blueprint]) { stateLocks.Delete(key) }, key)
		}
		return lock.(*sync.Mutex)
	}
	return nil
}

// gnarksNativeHints are those that gnark runs on field elements, if it finds the function itself.
var gnarksNativeHints = []string{countHint, decomposeHint, nBitsHint, std + "internal/logderivarg.batchDivBySubHint"}

// guardHints turns a hint's panic into an error, since gnark calls hints from goroutines that nobody
// can recover.
func (s *Solver[F]) guardHints(ctx context.Context) gnarksolver.Option {
	return func(config *gnarksolver.Config) error {
		var missing []string
		for id, name := range s.Hints {
			if circuit.IsPlaceholder(name) {
				continue
			}
			if hint, ok := config.HintFunctions[id]; !ok {
				missing = append(missing, name)
			} else if !slices.Contains(gnarksNativeHints, gnarksolver.GetHintName(hint)) {
				config.HintFunctions[id] = func(modulus *big.Int, inputs, outputs []*big.Int) error {
					return callGuarded(ctx, name, hint, modulus, inputs, outputs)
				}
			}
		}
		return missingHints(missing)
	}
}
