package circuit

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// ErrMalformed is wrapped by the error for a system that contradicts itself. gnark trusts every number
// in a system, so such a one must never reach it.
var ErrMalformed = errors.New("damaged circuit")

func malformed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrMalformed, cause)
}

// maxUnusedWires bounds the internal wires beyond those that the call data could mention, so that a
// small file cannot claim a large memory. Only the unused outputs of hints are of that kind.
const maxUnusedWires = 1 << 22

// instructionGrain is the number of instructions that a core takes at a time: about 100 µs of work.
const instructionGrain = 1 << 12

// validator holds what one check of a system has learnt for the next.
type validator struct {
	*Summary
	ccs          constraint.ConstraintSystem
	core         *constraint.System
	coefficients int

	blueprints []blueprint
	levels     []uint32        // By instruction, counted from 1.
	definers   []atomic.Uint32 // By wire: the instruction that defines it, counted from 1, or else 0.
}

// Validate checks every index and length in a system, and that its instructions and its levels each
// define every wire once, before it is read. It takes linear time and memory.
func Validate(ccs constraint.ConstraintSystem, s *Summary) error {
	_, err := validate(ccs, s)
	return err
}

// validate also reports whether the levels are known to be safe to solve in parallel. A custom
// blueprint need not declare the wires that it defines, so with one, a wire that seems undefined is no error.
func validate(ccs constraint.ConstraintSystem, s *Summary) (ordered bool, err error) {
	v := &validator{Summary: s, ccs: ccs, core: gnarktypes.Core(s.Curve, ccs), coefficients: ccs.GetNbCoefficients()}
	for _, check := range []func() error{
		v.checkWireCount, v.checkCoefficients, v.readBlueprints, v.readLevels, v.checkInstructions, v.checkCommitmentHints, v.checkLogs,
	} {
		if err := guard.Recover(check); err != nil {
			return false, malformed(err)
		}
	}
	err = guard.Recover(v.checkOrder)
	if err != nil && slices.ContainsFunc(v.blueprints, func(b blueprint) bool { return b.kind == Custom }) {
		return false, nil
	}
	return err == nil, malformed(err)
}

func (v *validator) checkWireCount() error {
	if v.core.NbInternalVariables > len(v.core.CallData)+maxUnusedWires {
		return fmt.Errorf("it claims %d internal wires, and has only %d words of call data", v.core.NbInternalVariables, len(v.core.CallData))
	}
	return nil
}

var errFixedCoefficients = errors.New("its coefficients do not start with 0, 1, 2 and -1")

func (v *validator) checkCoefficients() error {
	var modulus constraint.U64
	for i := range modulus {
		modulus[i] = new(big.Int).Rsh(v.Curve.Scalar.Modulus, uint(64*i)).Uint64()
	}
	slices.Reverse(modulus[:])
	for i := range v.coefficients {
		limbs := v.ccs.GetCoefficient(i)
		if slices.Reverse(limbs[:]); slices.Compare(limbs[:], modulus[:]) >= 0 {
			return fmt.Errorf("coefficient %d is not below the field's modulus", i)
		}
	}
	for i, want := range fixedCoefficients {
		if i >= v.coefficients || v.ccs.GetCoefficient(i) != v.ccs.FromInterface(want) {
			return errFixedCoefficients
		}
	}
	return nil
}

func (v *validator) readLevels() error {
	v.levels = make([]uint32, len(v.core.Instructions))
	for level, instructions := range v.core.Levels {
		for _, i := range instructions {
			if int(i) >= len(v.levels) {
				return fmt.Errorf("level %d names instruction %d of %d", level, i, len(v.levels))
			}
			if v.levels[i] != 0 {
				return fmt.Errorf("its levels name instruction %d twice", i)
			}
			v.levels[i] = uint32(level + 1)
		}
	}
	if i := slices.Index(v.levels, 0); i >= 0 {
		return fmt.Errorf("instruction %d is in no level", i)
	}
	return nil
}

// checkLogs covers the lines of api.Println, and the debug information of constraints.
func (v *validator) checkLogs() error {
	symbols := &v.core.SymbolTable
	for i, location := range symbols.Locations {
		if location.FunctionID < 0 || location.FunctionID >= len(symbols.Functions) {
			return fmt.Errorf("source location %d names function %d of %d", i, location.FunctionID, len(symbols.Functions))
		}
	}
	for row, entry := range v.core.MDebug {
		if entry < 0 || entry >= len(v.core.DebugInfo) {
			return fmt.Errorf("constraint #%d names debug entry %d of %d", row, entry, len(v.core.DebugInfo))
		}
	}
	for _, entries := range [][]constraint.LogEntry{v.core.Logs, v.core.DebugInfo} {
		for _, entry := range entries {
			if err := v.checkLogEntry(entry); err != nil {
				return fmt.Errorf("a log line %w", err)
			}
		}
	}
	return nil
}

func (v *validator) checkLogEntry(entry constraint.LogEntry) error {
	for _, terms := range entry.ToResolve {
		if err := v.checkTerms(terms, true); err != nil {
			return err
		}
	}
	for _, frame := range entry.Stack {
		if locations := len(v.core.SymbolTable.Locations); frame < 0 || frame >= locations {
			return fmt.Errorf("names source location %d of %d", frame, locations)
		}
	}
	return nil
}

// checkTerms takes allowConstants everywhere but in a row, where a constant is a multiple of wire 0.
func (v *validator) checkTerms(terms []constraint.Term, allowConstants bool) error {
	coefficients, wires := v.coefficients, v.Wires
	for _, t := range terms {
		if int(t.CID) >= coefficients || int(t.VID) >= wires && (!allowConstants || !t.IsConstant()) {
			return fmt.Errorf("has wire %d of %d and coefficient %d of %d", t.VID, v.Wires, t.CID, v.coefficients)
		}
	}
	return nil
}

// eachInstruction calls check on all cores, and returns the error of the first instruction that has one.
func (v *validator) eachInstruction(check func(i int) error) error {
	var mutex sync.Mutex
	var failure error
	first := len(v.core.Instructions)
	parallel.Ranges(first, instructionGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			if err := check(i); err != nil {
				mutex.Lock()
				defer mutex.Unlock()
				if i < first {
					first, failure = i, err
				}
				return
			}
		}
	})
	if failure == nil {
		return nil
	}
	if packed := v.core.Instructions[first]; int(packed.BlueprintID) < len(v.blueprints) && v.blueprintOf(first).isRow() {
		return fmt.Errorf("constraint #%d %w", packed.ConstraintOffset, failure)
	}
	return fmt.Errorf("instruction %d %w", first, failure)
}
