// Package circuit reads what Groth16 needs out of a gnark constraint system, and checks wires against it.
package circuit

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// System is a validated constraint system whose scalars are F.
type System[F comparable] struct {
	Summary
	Coefficients []F
	Field        *curve.Field[F]

	// Original takes seconds where gnark's object has yet to be read from a file, so a proof that
	// succeeds does without.
	Original func() (Original[F], error)
	order    func() []uint32
}

// Original is a copy of gnark's object that shares its arrays.
type Original[F comparable] struct {
	gnarktypes.System[F]
	// Ordered is false where custom blueprints keep Validate from confirming the system's levels.
	Ordered bool
}

// Open validates a system, and does not keep the object itself alive.
func Open[F comparable](ccs constraint.ConstraintSystem) (*System[F], error) {
	summary, err := Summarize(ccs)
	if err != nil {
		return nil, err
	}
	field, err := curve.ScalarsOf[F](summary.Curve)
	if err != nil {
		return nil, err
	}
	var original Original[F]
	if original.Ordered, err = validate(ccs, &summary); err != nil {
		return nil, err
	}
	original.System = gnarktypes.CopySystem[F](summary.Curve, ccs)
	return newSystem(summary, field, original.Coefficients, func() (Original[F], error) { return original, nil }), nil
}

// fixedCoefficients start every table. gnark, the solver and the back ends know them by their place.
var fixedCoefficients = [...]int64{0, 1, 2, -1}

// OpenLater returns a system that calls read only if it needs gnark's object.
func OpenLater[F comparable](summary Summary, coefficients []F, read func() (constraint.ConstraintSystem, error)) (*System[F], error) {
	field, err := curve.ScalarsOf[F](summary.Curve)
	if err != nil {
		return nil, err
	}
	for i, want := range fixedCoefficients {
		if i >= len(coefficients) || coefficients[i] != *field.SetBigInt(new(F), big.NewInt(want)) {
			return nil, malformed(errFixedCoefficients)
		}
	}
	return newSystem(summary, field, coefficients, sync.OnceValues(func() (none Original[F], err error) {
		ccs, err := read()
		if err != nil {
			return none, err
		}
		s, err := Open[F](ccs)
		if err != nil {
			return none, err
		}
		if s.Rows != summary.Rows || s.Wires != summary.Wires || len(s.Coefficients) != len(coefficients) ||
			!slices.EqualFunc(s.Commitments, summary.Commitments, sameCommitment) {
			return none, malformed(errors.New("it differs from its summary"))
		}
		return s.Original()
	})), nil
}

func sameCommitment(a, b constraint.Groth16Commitment) bool {
	return a.CommitmentIndex == b.CommitmentIndex && slices.Equal(a.PrivateCommitted, b.PrivateCommitted) &&
		slices.Equal(a.PublicAndCommitmentCommitted, b.PublicAndCommitmentCommitted)
}

func newSystem[F comparable](summary Summary, field *curve.Field[F], coefficients []F, original func() (Original[F], error)) *System[F] {
	return &System[F]{
		Summary: summary, Coefficients: coefficients, Field: field, Original: original,
		order: sync.OnceValue(func() []uint32 {
			if gnark, err := original(); err == nil {
				return levelOrder(gnark.Core)
			}
			return nil
		}),
	}
}

// Inputs returns the values of a full witness that fits the circuit.
func Inputs[F comparable](s *Summary, field *curve.Field[F], w witness.Witness) ([]F, error) {
	if arguments.IsNil(w) {
		return nil, errors.New("the witness is nil")
	}
	inputs, ok := field.Values(w.Vector())
	if !ok {
		return nil, fmt.Errorf("%w: its values are not in the circuit's field %s", witness.ErrInvalidWitness, field.Name)
	}
	return inputs, s.CheckInputs(len(inputs))
}

// CheckInputs fails unless a full witness has that many values.
func (s *Summary) CheckInputs(count int) error {
	want := s.Public - 1 + s.Secret
	if count == want {
		return nil
	}
	err := fmt.Errorf("%w: it has %d values, and the circuit takes %d (%d public, %d secret)",
		witness.ErrInvalidWitness, count, want, s.Public-1, s.Secret)
	if count == s.Public-1 {
		return fmt.Errorf("%w: a proof needs the full witness, and this seems to be the public one", err)
	}
	return err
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

// First lists the numbers from 0 to n - 1.
func First(n int) []uint32 { return Unmarked(make([]bool, n)) }

// VerifierWires lists the wires that the verifier supplies: the public ones and the commitments'
// challenges.
func (s *Summary) VerifierWires() []uint32 {
	return append(First(s.Public), Indices(s.Commitments.CommitmentIndexes())...)
}

// PrivateWires lists the wires that are neither the verifier's nor in a commitment.
func (s *Summary) PrivateWires() []uint32 {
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
