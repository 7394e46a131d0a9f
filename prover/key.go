package prover

import (
	"fmt"

	"github.com/gnitro/gnitro/internal/ops"
)

// key is what a proof needs of a proving key, whatever its source. B in G1 is not among it.
type key[G1, G2 comparable] struct {
	domainSize  int
	alpha       G1
	beta, delta G2
	a, k        wirePoints[G1]
	b           wirePoints[G2]
	z           []G1 // In bit-reversed order.
	commitments []commitmentKey[G1]
}

// wirePoints has a point for each of some wires.
type wirePoints[P comparable] struct {
	points []P
	wires  ops.Selection
}

type commitmentKey[G1 comparable] struct{ basis, knowledge wirePoints[G1] }

func (w wirePoints[P]) check(name string) error {
	if len(w.points) != len(w.wires) {
		return fmt.Errorf("expected %d points in %s, found %d", len(w.wires), name, len(w.points))
	}
	return nil
}
