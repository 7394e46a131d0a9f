// Package circuit reads what Groth16 needs out of a gnark constraint system, and checks wires against it.
package circuit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/curve"
)

// System is a checked constraint system. It shares the original's arrays, but does not keep the
// original itself alive.
type System[F comparable] struct {
	// Wire 0 is the constant 1, and counts as public. The public and secret inputs follow it.
	Rows, Wires, Public, Secret int
	Commitments                 constraint.Groth16Commitments

	Field *curve.Field[F]
	Gnark curve.System[F]
	Types *curve.Systems[F]

	// Order gives each instruction its place in gnark's levels, where gnark would meet its failure.
	Order func() []uint32
}

// IsNil also sees a nil pointer inside an interface.
func IsNil[T any](v T) bool {
	value := reflect.ValueOf(v)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

// CurveOf returns the curve that a system was compiled for.
func CurveOf(ccs constraint.ConstraintSystem) (ecc.ID, error) {
	if IsNil(ccs) {
		return ecc.UNKNOWN, errors.New("the constraint system is nil")
	}
	typed, ok := ccs.(interface{ CurveID() ecc.ID })
	if !ok {
		return ecc.UNKNOWN, fmt.Errorf("a %T is not one of gnark's constraint systems", ccs)
	}
	return typed.CurveID(), nil
}

// Open checks a system whose scalars are F.
func Open[F comparable](ccs constraint.ConstraintSystem) (*System[F], error) {
	id, err := CurveOf(ccs)
	if err != nil {
		return nil, err
	}
	types, err := curve.SystemsOf[F](id)
	if err != nil {
		return nil, err
	}
	gnark, ok := types.System(ccs)
	if !ok {
		return nil, fmt.Errorf("a %T is not one of gnark's constraint systems on %s", ccs, id)
	}
	core := gnark.Core
	if core.Type == constraint.SystemSparseR1CS {
		return nil, errors.New("the circuit was compiled for PLONK: Groth16 needs r1cs.NewBuilder")
	}
	commitments, ok := core.CommitmentInfo.(constraint.Groth16Commitments)
	if !ok || core.Type != constraint.SystemR1CS || len(core.Public) == 0 {
		return nil, errors.New("the constraint system is empty: compile or read it first")
	}
	s := &System[F]{
		Rows: core.NbConstraints, Public: len(core.Public), Secret: len(core.Secret),
		Wires:       len(core.Public) + len(core.Secret) + core.NbInternalVariables,
		Commitments: commitments,

		Field: types.Scalars, Gnark: gnark, Types: types,
		Order: sync.OnceValue(func() []uint32 { return levelOrder(core) }),
	}
	return s, s.checkDamage()
}

// checkDamage refuses what a damaged file could hold and later steps would trust.
func (s *System[F]) checkDamage() error {
	core := s.Gnark.Core
	if s.Rows < 0 || s.Rows > len(core.Instructions) || core.NbInternalVariables < 0 || s.Wires >= 1<<30 {
		return fmt.Errorf("damaged circuit: it claims %d constraints and %d wires", s.Rows, s.Wires)
	}
	// gnark, the solver and the back ends know these by their place, and do not read them.
	var zero F
	two, minusOne := s.Field.SetUint64(new(F), 2), s.Field.Neg(new(F), &s.Field.One)
	if table := s.Gnark.Coefficients; len(table) < 4 || [4]F(table) != [4]F{zero, s.Field.One, *two, *minusOne} {
		return errors.New("damaged circuit: its coefficients do not start with 0, 1, 2 and -1")
	}
	for i, c := range s.Commitments {
		wires := slices.Concat(c.PrivateCommitted, c.PublicAndCommitmentCommitted, []int{c.CommitmentIndex})
		if slices.Min(wires) < 1 || slices.Max(wires) >= s.Wires {
			return fmt.Errorf("damaged circuit: commitment %d names a wire beyond its %d", i, s.Wires)
		}
	}
	return nil
}

// Inputs returns the values of a full witness that fits the system.
func (s *System[F]) Inputs(w witness.Witness) ([]F, error) {
	if IsNil(w) {
		return nil, errors.New("the witness is nil")
	}
	inputs, ok := s.Field.Values(w.Vector())
	if !ok {
		return nil, fmt.Errorf("%w: its values are not in the circuit's field %s", witness.ErrInvalidWitness, s.Field.Name)
	}
	if want := s.Public - 1 + s.Secret; len(inputs) != want {
		return nil, fmt.Errorf("%w: it has %d values, and the circuit takes %d (%d public, %d secret)",
			witness.ErrInvalidWitness, len(inputs), want, s.Public-1, s.Secret)
	}
	return inputs, nil
}

// HintID returns the id under which the system calls the hint of the given name.
func (s *System[F]) HintID(name string) (solver.HintID, bool) {
	for id, known := range s.Gnark.Core.MHintsDependencies {
		if known == name {
			return id, true
		}
	}
	return 0, false
}

// Indices converts wire numbers to the form that a back end takes.
func Indices(wires []int) []uint32 {
	indices := make([]uint32, len(wires))
	for i, wire := range wires {
		indices[i] = uint32(wire)
	}
	return indices
}

// Unmarked lists the wires that a mask does not mark.
func Unmarked(mask []bool) []uint32 {
	wires := make([]uint32, 0, len(mask))
	for wire, marked := range mask {
		if !marked {
			wires = append(wires, uint32(wire))
		}
	}
	return wires
}

// First lists the numbers below n.
func First(n int) []uint32 { return Unmarked(make([]bool, n)) }

// VerifierWires lists the wires that the verifier supplies: the public ones and the commitments'
// challenges.
func (s *System[F]) VerifierWires() []uint32 {
	return append(First(s.Public), Indices(s.Commitments.CommitmentIndexes())...)
}

// PrivateWires lists the wires that are neither the verifier's nor in a commitment.
func (s *System[F]) PrivateWires() []uint32 {
	others := make([]bool, s.Wires)
	for _, wire := range s.VerifierWires() {
		others[wire] = true
	}
	for _, c := range s.Commitments {
		for _, wire := range c.PrivateCommitted {
			others[wire] = true
		}
	}
	return Unmarked(others)
}
