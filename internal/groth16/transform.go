package groth16

import (
	"context"
	"slices"

	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// The last two NTTs of gnark's quotient interpolate a·b and c, and an MSM with Z follows. All of that is linear, so
// the interpolations can be applied to the points instead, once. That gives Z', whose scalars are the values of a·b on
// the coset, and Z", whose scalars are C·w. The latter is a sum over wires, so it joins K: K' = K + Cᵀ·Z".

// Transform is what is known of a key's transformation before any point is computed.
type Transform[F, G1 comparable] struct {
	// Wires are those that K or C has, in order. K' has a point for each.
	Wires ops.Selection

	quotient *coefficients[F]
	z, k     []G1
	// matrix gives K' from the points of K followed by those of Z".
	matrix *sparse.Matrix[F]
}

// CanTransform holds for gnark's keys. circom's have no matrix C.
func (d *Device[F, G1, G2]) CanTransform() bool {
	_, isGnark := d.Quotient.(*coefficients[F])
	return isGnark
}

// PlanTransform takes the key and the matrix C of a device that CanTransform.
func (d *Device[F, G1, G2]) PlanTransform(key *provingkey.Key[G1, G2], c *sparse.Matrix[F]) *Transform[F, G1] {
	// This has a row for each point of K, which picks its wire, and then the rows of C.
	stacked := sparse.Matrix[F]{Columns: c.Columns, Coefficients: c.Coefficients}
	for i, wire := range key.K.Wires {
		stacked.Starts = append(stacked.Starts, uint32(i))
		stacked.Terms = append(stacked.Terms, sparse.Term{Coefficient: sparse.One, Column: wire})
	}
	for _, start := range c.Starts {
		stacked.Starts = append(stacked.Starts, uint32(len(key.K.Wires))+start-c.Starts[0])
	}
	stacked.Terms = append(stacked.Terms, c.Terms[c.Starts[0]:c.Starts[c.Rows()]]...)

	t := &Transform[F, G1]{quotient: d.Quotient.(*coefficients[F]), z: key.Z, k: key.K.Points, matrix: stacked.Transpose()}
	for wire := range t.matrix.Rows() {
		if len(t.matrix.Row(wire)) > 0 {
			t.Wires = append(t.Wires, uint32(wire))
		}
	}
	t.matrix.Starts = slices.Compact(t.matrix.Starts) // This drops the empty rows.
	return t
}

// Points computes Z' and K', within a budget of device memory.
func (t *Transform[F, G1]) Points(ctx context.Context, on ops.PointVectors[F, G1], budget int) (z, k []G1, err error) {
	q := t.quotient
	z, k = make([]G1, q.DomainSize), make([]G1, len(t.Wires))
	copy(z, t.z) // The quotient's top coefficient is 0, and a key need have no point for it.
	columns := slices.Concat(t.k, z)
	if err := on.ToLagrange(ctx, columns[len(t.k):], q.Host.One, q.minus, budget); err != nil {
		return nil, nil, err
	}
	if err := on.ApplyMatrix(ctx, k, t.matrix, columns[:t.matrix.Columns], budget); err != nil {
		return nil, nil, err
	}
	return z, k, on.ToLagrange(ctx, z, q.Host.Shift, q.plus, budget)
}
