// Package circuit reads what Groth16 needs out of a gnark constraint system, and checks wires against it.
package circuit

import (
	"errors"
	"fmt"
	"sync"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/curve"
)

// System is a checked constraint system whose scalars are F.
type System[F comparable] struct {
	Summary
	Coefficients []F
	Field        *curve.Field[F]
	Types        *curve.Systems[F]

	// Original returns a copy of gnark's object that shares its arrays. Where that has yet to be read
	// from a file, it takes seconds, so a proof that succeeds does without.
	Original func() (curve.System[F], error)
	order    func() []uint32
}

// Open checks a system, and does not keep the object itself alive.
func Open[F comparable](ccs constraint.ConstraintSystem) (*System[F], error) {
	summary, err := Summarize(ccs)
	if err != nil {
		return nil, err
	}
	types, err := curve.SystemsOf[F](summary.Curve.ID)
	if err != nil {
		return nil, err
	}
	original, _ := types.System(ccs)
	return newSystem(summary, original.Coefficients, func() (curve.System[F], error) { return original, nil })
}

// OpenLater returns a system that calls read only if it needs gnark's object.
func OpenLater[F comparable](summary Summary, coefficients []F, read func() (constraint.ConstraintSystem, error)) (*System[F], error) {
	return newSystem(summary, coefficients, sync.OnceValues(func() (none curve.System[F], err error) {
		ccs, err := read()
		if err != nil {
			return none, err
		}
		s, err := Open[F](ccs)
		if err != nil {
			return none, err
		}
		if s.Rows != summary.Rows || s.Wires != summary.Wires || len(s.Coefficients) != len(coefficients) {
			return none, errors.New("damaged circuit: it differs from its summary")
		}
		return s.Original()
	}))
}

func newSystem[F comparable](summary Summary, coefficients []F, original func() (curve.System[F], error)) (*System[F], error) {
	types, err := curve.SystemsOf[F](summary.Curve.ID)
	if err != nil {
		return nil, err
	}
	// gnark, the solver and the back ends know these by their place, and do not read them.
	var zero F
	f := types.Scalars
	if len(coefficients) < 4 || [4]F(coefficients) != [4]F{zero, f.One, *f.SetUint64(new(F), 2), *f.Neg(new(F), &f.One)} {
		return nil, errors.New("damaged circuit: its coefficients do not start with 0, 1, 2 and -1")
	}
	return &System[F]{
		Summary: summary, Coefficients: coefficients, Field: f, Types: types, Original: original,
		order: sync.OnceValue(func() []uint32 {
			if gnark, err := original(); err == nil {
				return levelOrder(gnark.Core)
			}
			return nil
		}),
	}, nil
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

// First lists the numbers below n.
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
