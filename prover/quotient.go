package prover

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// brokenRow is a constraint that fails on the back end. The witness is to blame if it fails on the
// host too.
type brokenRow int

func (row brokenRow) Error() string {
	return fmt.Sprintf("constraint #%d holds on the host but not on the back end", int(row))
}

// quotient computes h = (a·b - c)/(Xⁿ - 1), where a, b and c interpolate A·w, B·w and C·w.
type quotient[F comparable] struct {
	host     *curve.Field[F]
	field    ops.Field[F]
	domain   ops.Domain[F]
	matrices [3]ops.Matrix[F]
	vectors  [3]ops.Vector[F]
	// Xⁿ - 1 is a constant on the coset. These are plus and minus its inverse.
	plus, minus F
}

func newQuotient[F comparable](
	ctx context.Context, f *curve.Field[F], on ops.Field[F], matrices circuit.Matrices[F], placements [3]ops.Placement, n int,
) (q quotient[F], err error) {
	q.host, q.field = f, on
	f.Inverse(&q.plus, f.Sub(&q.plus, f.Pow(&q.plus, &f.Shift, n), &f.One))
	f.Neg(&q.minus, &q.plus)
	for i, m := range matrices {
		if q.matrices[i], err = on.NewMatrix(m, placements[i]); err != nil || ctx.Err() != nil {
			return q, cmp.Or(err, ctx.Err())
		}
		if q.vectors[i], err = on.NewVector(n); err != nil {
			return q, err
		}
	}
	q.domain, err = on.NewDomain(n)
	return q, err
}

// result holds h's coefficients in bit-reversed order.
func (q *quotient[F]) result() ops.Vector[F] { return q.vectors[0] }

// divide follows evaluateRows, and takes six transforms. c never visits the coset: interpolating is linear, so c's
// coefficients can be subtracted afterwards.
func (q *quotient[F]) divide(log *transcript) error {
	a, b, c, d := q.vectors[0], q.vectors[1], q.vectors[2], q.domain
	return cmp.Or(
		d.MoveToCoset(ops.OneRow(a), q.host.Shift), d.MoveToCoset(ops.OneRow(b), q.host.Shift),
		q.field.Mul(a, a, b), q.interpolate(a, q.host.Shift),
		q.interpolate(c, q.host.One),
		q.field.Combine(a, &q.plus, a, &q.minus, c),
		recordVector(log, stageQuotient, a),
	)
}

func (q *quotient[F]) interpolate(v ops.Vector[F], shift F) error {
	return q.domain.Transform(ops.OneRow(v), ops.Transform[F]{Inverse: true, In: ops.Natural, Shift: shift})
}

func (q *quotient[F]) evaluateRows(ctx context.Context, wires ops.Vector[F], log *transcript) error {
	for i, stage := range [3]string{stageRowsA, stageRowsB, stageRowsC} {
		if err := cmp.Or(q.matrices[i].Apply(ctx, q.vectors[i], wires), recordVector(log, stage, q.vectors[i])); err != nil {
			return err
		}
	}
	row, err := q.field.CheckProduct(q.vectors[0], q.vectors[1], q.vectors[2])
	if err == nil && row >= 0 {
		return brokenRow(row)
	}
	return err
}
