package solver

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// gnark calls hints and blueprints from goroutines of its own. There a panic would end the process,
// and runtime.Goexit would leave the solve waiting for ever. This file turns both into errors.

// guardHints replaces the functions of the system's hints. Those that gnark may run on field elements
// stay, since it does so only where it finds the function itself.
func (s *Solver[F]) guardHints(ctx context.Context, functions map[gnarksolver.HintID]gnarksolver.Hint, mayBeNative []gnarksolver.HintID) error {
	var missing []string
	for id, name := range s.Hints {
		hint, _ := s.HintFunction(id, functions[id])
		switch {
		case circuit.IsPlaceholder(name):
		case hint == nil:
			missing = append(missing, name)
		case gnarksolver.GetHintName(hint) != name || !slices.Contains(mayBeNative, id):
			functions[id] = guardHint(ctx, name, leadingSizes(&s.Summary, id), hint)
		}
	}
	return missingHints(missing)
}

// guardHint spends a goroutine on each call only where the function is not gnark's.
func guardHint(ctx context.Context, name string, sizes int, hint gnarksolver.Hint) gnarksolver.Hint {
	guarded := hint
	if !strings.HasPrefix(gnarksolver.GetHintName(hint), gnarkPath+"/") {
		guarded = func(modulus *big.Int, inputs, outputs []*big.Int) error {
			return guard.Isolate(func() error { return hint(modulus, inputs, outputs) })
		}
	}
	return func(modulus *big.Int, inputs, outputs []*big.Int) error {
		return callGuarded(ctx, name, sizes, guarded, modulus, inputs, outputs)
	}
}

// gnarksNativeHints are those that gnark runs on field elements, each with the number of sizes that its
// inputs start with. It divides by those sizes, and allocates by them.
var gnarksNativeHints = map[string]int{countHint: 2, decomposeHint: 2, nBitsHint: 0, std + "internal/logderivarg.batchDivBySubHint": 0}

// safeNativeHints lists those of gnarksNativeHints whose sizes are small positive constants in every call.
func (s *Solver[F]) safeNativeHints(core *constraint.System) (safe []gnarksolver.HintID) {
	sizes := map[gnarksolver.HintID]uint32{}
	for id, name := range s.Hints {
		if count, isNative := gnarksNativeHints[name]; isNative {
			sizes[id] = uint32(count)
		}
	}
	decompose, _ := s.HintID(decomposeHint) // The sizes of a count are bounded by its number of inputs.
	scratch := new(F)
	for i, packed := range core.Instructions {
		if _, isHint := core.Blueprints[packed.BlueprintID].(*constraint.BlueprintGenericHint); !isHint {
			continue
		}
		data := circuit.CallData(core, uint32(i))
		id, list := gnarksolver.HintID(data[1]), data[circuit.HintInputs:]
		for range min(sizes[id], data[2]) {
			var input expression
			if input, list = circuit.NextExpression(list); len(input) != 1 || !circuit.IsConstant(input[0]) {
				delete(sizes, id)
			} else if size, fits := lowLimb(s.Field.Integer(scratch, &s.Coefficients[input[0].CID])); !fits || size == 0 ||
				size >= maxNativeSize || id == decompose && size >= 1<<maxSizeBits {
				delete(sizes, id)
			}
		}
	}
	for id := range sizes {
		safe = append(safe, id)
	}
	return safe
}

// blueprintError is the abrupt end of a blueprint, which gnark would report as a broken constraint.
type blueprintError struct{ error }

func (e blueprintError) Unwrap() error { return e.error }

// guardedBlueprint is one that only gnark's solver can run.
type guardedBlueprint struct {
	constraint.BlueprintSolvable[constraint.U64]
	// run is guard.Recover for gnark's own blueprints, and guard.Isolate for the caller's.
	run       func(func() error) error
	originals []constraint.Blueprint
}

func (b guardedBlueprint) Solve(solver constraint.Solver[constraint.U64], instruction constraint.Instruction) (err error) {
	if failure := b.run(func() error {
		err = b.BlueprintSolvable.Solve(unguardedSolver{solver, b.originals}, instruction)
		return nil
	}); failure != nil {
		return blueprintError{fmt.Errorf("the circuit's %T: %w", b.BlueprintSolvable, failure)}
	}
	return err
}

func (b guardedBlueprint) Reset() {
	if stateful, ok := b.BlueprintSolvable.(constraint.BlueprintStateful[constraint.U64]); ok {
		stateful.Reset()
	}
}

// unguardedSolver shows a blueprint the others as they are, since GKR's find each other by type.
type unguardedSolver struct {
	constraint.Solver[constraint.U64]
	originals []constraint.Blueprint
}

func (s unguardedSolver) GetBlueprint(id constraint.BlueprintID) constraint.Blueprint {
	return s.originals[id]
}
