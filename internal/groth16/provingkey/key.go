// Package provingkey is what a proof needs of a proving key, whatever its source.
package provingkey

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/ops"
)

// ErrMismatch is wrapped by the error for a key that cannot belong to the circuit.
var ErrMismatch = errors.New("the proving key does not fit the circuit")

// Key has no B in G1, which our proofs do without.
type Key[G1, G2 comparable] struct {
	DomainSize  int
	Alpha       G1
	Beta, Delta G2
	A, K        WirePoints[G1]
	B           WirePoints[G2]
	Z           []G1 // gnark's are in bit-reversed order. circom's are its H, one for each point of a coset.
	Commitments []Commitment[G1]
}

// WirePoints has a point for each of some wires.
type WirePoints[P comparable] struct {
	Points []P
	Wires  ops.Selection
}

// Commitment is a Pedersen key. Its two halves have the same wires.
type Commitment[G1 comparable] struct{ Basis, Knowledge WirePoints[G1] }

func (w WirePoints[P]) check(name string) error {
	if len(w.Points) != len(w.Wires) {
		return fmt.Errorf("expected %d points in %s, found %d", len(w.Wires), name, len(w.Points))
	}
	return nil
}

// CheckLengths fails unless each wire has its point.
func (k *Key[G1, G2]) CheckLengths() error {
	problems := []error{k.A.check("G1.A"), k.B.check("G2.B"), k.K.check("G1.K")}
	for i, c := range k.Commitments {
		basis, knowledge := CommitmentNames(i)
		problems = append(problems, c.Basis.check(basis), c.Knowledge.check(knowledge))
	}
	return cmp.Or(problems...)
}
