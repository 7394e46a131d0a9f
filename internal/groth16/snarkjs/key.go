package snarkjs

import (
	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// Key is what a .zkey file holds, with a point for every wire.
type Key[F, G1, G2 comparable] struct {
	Alpha1, Beta1, Delta1 G1
	Beta2, Gamma2, Delta2 G2
	Inputs, A, B1, C, H   []G1
	B2                    []G2
	// Matrices are A and B, with their rows in snarkjs's order.
	Matrices circuit.Matrices[F]
}

// AddPublicRows adds a row for each public wire, which keeps their polynomials independent. It returns the size of the domain.
func (k *Key[F, G1, G2]) AddPublicRows(public int) (domain int) {
	for wire := range public {
		a := k.Matrices[0]
		a.Terms = append(a.Terms, sparse.Term{Coefficient: sparse.One, Column: uint32(wire)})
		for _, m := range k.Matrices {
			m.Starts = append(m.Starts, uint32(len(m.Terms)))
		}
	}
	return DomainSize(k.Matrices[0].Rows())
}

// DomainSize is the number of points for so many rows. snarkjs has no domain of one point.
func DomainSize(rows int) int { return int(ecc.NextPowerOfTwo(uint64(max(rows, 2)))) }
