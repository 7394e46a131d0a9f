package snarkjs

import "github.com/gnitro/gnitro/internal/circuit"

// Key is what a .zkey file holds, with a point for every wire.
type Key[F, G1, G2 comparable] struct {
	Alpha1, Beta1, Delta1 G1
	Beta2, Gamma2, Delta2 G2
	Inputs, A, B1, C, H   []G1
	B2                    []G2
	// Matrices are A and B, with their rows in snarkjs's order.
	Matrices circuit.Matrices[F]
}
