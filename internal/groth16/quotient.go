package groth16

import (
	"context"
	"fmt"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Quotient computes the scalars of the key's Z points from the wires w. Let the polynomials a, b and c take
// the values A·w, B·w and C·w on a domain of n points. Where all rows hold, Xⁿ - 1 divides a·b - c.
type Quotient[F comparable] interface {
	// EvaluateRows finds the values of a, b and c, and reports whether it has checked that all rows hold.
	EvaluateRows(ctx context.Context, wires ops.Vector[F], t *Transcript) (checked bool, err error)
	// Divide follows EvaluateRows.
	Divide() (ops.Vector[F], error)
	// Order lists the elements of Divide's result as the points take them. It is nil for their own order.
	Order() ops.Selection
}

// NewQuotient is the kind of quotient that a key's Z points were made for.
type NewQuotient[F comparable] func(*Rows[F]) (Quotient[F], error)

// Rows is a circuit's matrices on a device, with a vector of the domain's size for each of a, b and c.
type Rows[F comparable] struct {
	Host     *curve.Field[F]
	Field    ops.Field[F]
	Domain   ops.Domain[F]
	Matrices []ops.Matrix[F]
	Values   [3]ops.Vector[F]
}

// Apply multiplies each matrix by the wires.
func (r *Rows[F]) Apply(ctx context.Context, wires ops.Vector[F], t *Transcript) error {
	for i, m := range r.Matrices {
		if err := m.Apply(ctx, r.Values[i], wires); err != nil {
			return err
		}
		if err := recordVector(t, stagesOfRows[i], r.Values[i]); err != nil {
			return err
		}
	}
	return nil
}

// MultiplyOnCoset leaves the values of a·b on the coset of shift in a's vector. It takes four transforms.
func (r *Rows[F]) MultiplyOnCoset(shift F) error {
	a, b := r.Values[0], r.Values[1]
	for _, v := range []ops.Vector[F]{a, b} {
		if err := r.Domain.MoveToCoset(ops.OneRow(v), shift); err != nil {
			return err
		}
	}
	return r.Field.Mul(a, a, b)
}

// BrokenRow is a constraint that fails on the device. The witness is to blame if it fails on the host too.
type BrokenRow int

func (row BrokenRow) Error() string {
	return fmt.Sprintf("constraint #%d holds on the host but not on the back end", int(row))
}

// coefficients is gnark's quotient: the coefficients of (a·b - c)/(Xⁿ - 1), in bit-reversed order.
type coefficients[F comparable] struct {
	*Rows[F]
	// On the coset Xⁿ - 1 is a constant, so dividing by it is folded into these factors of a·b and of c.
	plus, minus F
}

// GnarkQuotient is the NewQuotient of gnark's keys.
func GnarkQuotient[F comparable](r *Rows[F]) (Quotient[F], error) {
	q, f := &coefficients[F]{Rows: r}, r.Host
	f.Inverse(&q.plus, f.Sub(&q.plus, f.Pow(&q.plus, &f.Shift, r.Values[0].Len()), &f.One))
	f.Neg(&q.minus, &q.plus)
	return q, nil
}

func (*coefficients[F]) Order() ops.Selection { return nil }

func (q *coefficients[F]) EvaluateRows(ctx context.Context, wires ops.Vector[F], t *Transcript) (checked bool, err error) {
	if err := q.Apply(ctx, wires, t); err != nil {
		return false, err
	}
	row, err := q.Field.CheckProduct(q.Values[0], q.Values[1], q.Values[2])
	if err == nil && row >= 0 {
		err = BrokenRow(row)
	}
	return err == nil, err
}

// Divide never evaluates c on the coset: interpolation is linear, so c's coefficients are subtracted afterwards.
func (q *coefficients[F]) Divide() (ops.Vector[F], error) {
	ab, c := q.Values[0], q.Values[2]
	if err := q.MultiplyOnCoset(q.Host.Shift); err != nil {
		return nil, err
	}
	if err := q.interpolate(ab, q.Host.Shift); err != nil {
		return nil, err
	}
	if err := q.interpolate(c, q.Host.One); err != nil {
		return nil, err
	}
	return ab, q.Field.Combine(ab, &q.plus, ab, &q.minus, c)
}

func (q *coefficients[F]) interpolate(v ops.Vector[F], shift F) error {
	return q.Domain.Transform(ops.OneRow(v), ops.Transform[F]{Inverse: true, In: ops.Natural, Shift: shift})
}
