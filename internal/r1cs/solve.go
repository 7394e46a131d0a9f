package r1cs

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
)

// Solve returns the value of every wire, from gnark's solver. It is safe for concurrent use.
func (s *System[F]) Solve(ctx context.Context, w witness.Witness, opts ...solver.Option) (wires []F, err error) {
	if _, err := s.Inputs(w); err != nil {
		return nil, err
	}
	// gnark keeps a solve's lookup results in the blueprints, so each solve gets fresh ones.
	own, _ := s.clone(s.gnark.ConstraintSystem)
	own.Core.Blueprints = slices.Clone(own.Core.Blueprints)
	for i, blueprint := range own.Core.Blueprints {
		if table, ok := blueprint.(*lookup); ok {
			own.Core.Blueprints[i] = &lookup{EntriesCalldata: table.EntriesCalldata}
		}
	}
	if s.exclusive != nil {
		s.exclusive.Lock()
		defer s.exclusive.Unlock()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("gnark's solver panicked: %v", cause)
		}
	}()
	solution, err := own.Solve(w, append(slices.Clip(opts), s.guardHints(ctx))...)
	if err != nil {
		return nil, err
	}
	return s.wires(solution), nil
}

// Inputs returns the values of a full witness that fits the system.
func (s *System[F]) Inputs(w witness.Witness) ([]F, error) {
	if IsNil(w) {
		return nil, errors.New("the witness is nil")
	}
	inputs, ok := s.field.Values(w.Vector())
	if !ok {
		return nil, fmt.Errorf("%w: its values are not in the circuit's field %s", witness.ErrInvalidWitness, s.field.Name)
	}
	if want := s.Public - 1 + s.Secret; len(inputs) != want {
		return nil, fmt.Errorf("%w: it has %d values, and the circuit takes %d (%d public, %d secret)",
			witness.ErrInvalidWitness, len(inputs), want, s.Public-1, s.Secret)
	}
	return inputs, nil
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

// nativeHints are those that gnark runs on field elements, if it finds the function itself.
var nativeHints = []string{
	"github.com/consensys/gnark/std/internal/logderivarg.countHint",
	"github.com/consensys/gnark/std/internal/logderivarg.batchDivBySubHint",
	"github.com/consensys/gnark/std/rangecheck.DecomposeHint",
	"github.com/consensys/gnark/std/math/bits.nBits",
}

// guardHints turns a hint's panic into an error, since gnark calls hints from goroutines that nobody
// can recover. It is also the one place where a solve can notice that it is cancelled.
func (s *System[F]) guardHints(ctx context.Context) solver.Option {
	return func(config *solver.Config) error {
		for id, name := range s.gnark.Core.MHintsDependencies {
			if hint, ok := config.HintFunctions[id]; ok && !slices.Contains(nativeHints, solver.GetHintName(hint)) {
				config.HintFunctions[id] = guard(ctx, name, hint)
			}
		}
		return nil
	}
}

func guard(ctx context.Context, name string, hint solver.Hint) solver.Hint {
	return func(modulus *big.Int, inputs, outputs []*big.Int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("hint %s panicked: %v", name, cause)
			}
			// gnark reads the outputs even after a failure.
			for i := range outputs {
				if outputs[i] == nil {
					outputs[i] = new(big.Int)
					err = errors.Join(err, fmt.Errorf("hint %s left output %d nil", name, i))
				}
			}
		}()
		if err := ctx.Err(); err != nil {
			return err
		}
		return hint(modulus, inputs, outputs)
	}
}

// HintID returns the id under which the system calls the hint of the given name.
func (s *System[F]) HintID(name string) (solver.HintID, bool) {
	for id, known := range s.gnark.Core.MHintsDependencies {
		if known == name {
			return id, true
		}
	}
	return 0, false
}
