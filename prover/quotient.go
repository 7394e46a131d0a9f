package prover

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/ops"
)

// brokenRow is a constraint that fails on the back end. The witness is to blame if it fails on the
// host too.
type brokenRow int

func (row brokenRow) Error() string {
	return fmt.Sprintf("constraint #%d holds on the host but not on the back end", int(row))
}

// quotient computes the scalars of the key's Z points from a, b and c, which interpolate A·w, B·w and
// C·w. For gnark's key they are the coefficients of (a·b - c)/(Xⁿ - 1). For circom's they are the
// values of a·b - c on a coset, and there being no C, c's values are taken to be a's times b's.
type quotient[F comparable] struct {
	host     *curve.Field[F]
	field    ops.Field[F]
	domain   ops.Domain[F]
	matrices []ops.Matrix[F]
	vectors  [3]ops.Vector[F]
	shift    F
	// order lists the result's elements as the points take them.
	order ops.Selection
	// These weigh a·b and c. Xⁿ - 1 is a constant on the coset, which so does gnark's dividing.
	plus, minus F
}

func newQuotient[F comparable](
	ctx context.Context, f *curve.Field[F], on ops.Field[F], matrices circuit.Matrices[F], placements [3]ops.Placement, n int,
) (q quotient[F], err error) {
	q.host, q.field, q.shift = f, on, f.Shift
	f.Inverse(&q.plus, f.Sub(&q.plus, f.Pow(&q.plus, &f.Shift, n), &f.One))
	if q.domain, err = on.NewDomain(n); err != nil {
		return q, err
	}
	if matrices[2] == nil {
		theirs, err := circomfile.NewDomain(f, n)
		if err != nil {
			return q, err
		}
		q.shift, q.order, q.plus = theirs.Shift, theirs.Places(), f.One
	}
	f.Neg(&q.minus, &q.plus)
	for i, m := range matrices {
		if q.vectors[i], err = on.NewVector(n); err != nil || m == nil {
			return q, err
		}
		loaded, err := on.NewMatrix(m, placements[i])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return q, err
		}
		q.matrices = append(q.matrices, loaded)
	}
	return q, nil
}

func (q *quotient[F]) isCircom() bool { return len(q.matrices) == 2 }

func (q *quotient[F]) result() ops.Vector[F] { return q.vectors[0] }

// divide follows evaluateRows, and takes six transforms. For gnark's key c never visits the coset:
// interpolating is linear, so c's coefficients can be subtracted afterwards.
func (q *quotient[F]) divide(log *transcript) error {
	a, b, c := q.vectors[0], q.vectors[1], q.vectors[2]
	toCoset := func(v ops.Vector[F]) error { return q.domain.MoveToCoset(ops.OneRow(v), q.shift) }
	err := cmp.Or(toCoset(a), toCoset(b), q.field.Mul(a, a, b))
	if q.isCircom() {
		err = cmp.Or(err, toCoset(c))
	} else {
		err = cmp.Or(err, q.interpolate(a, q.shift), q.interpolate(c, q.host.One))
	}
	return cmp.Or(err, q.field.Combine(a, &q.plus, a, &q.minus, c), recordVector(log, stageQuotient, a))
}

func (q *quotient[F]) interpolate(v ops.Vector[F], shift F) error {
	return q.domain.Transform(ops.OneRow(v), ops.Transform[F]{Inverse: true, In: ops.Natural, Shift: shift})
}

func (q *quotient[F]) evaluateRows(ctx context.Context, wires ops.Vector[F], log *transcript) error {
	for i, stage := range []string{stageRowsA, stageRowsB, stageRowsC}[:len(q.matrices)] {
		if err := cmp.Or(q.matrices[i].Apply(ctx, q.vectors[i], wires), recordVector(log, stage, q.vectors[i])); err != nil {
			return err
		}
	}
	if q.isCircom() {
		return q.field.Mul(q.vectors[2], q.vectors[0], q.vectors[1])
	}
	row, err := q.field.CheckProduct(q.vectors[0], q.vectors[1], q.vectors[2])
	if err == nil && row >= 0 {
		return brokenRow(row)
	}
	return err
}
