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
	// EvaluateRows finds the values of a, b and c. If it can check rows, it returns nil or a BrokenRow for each proof.
	EvaluateRows(ctx context.Context, v Vectors[F], t *Transcript) (checks []error, err error)
	// Divide follows EvaluateRows.
	Divide(v Vectors[F]) (ops.Vector[F], error)
	// Order lists the elements of Divide's result as the points take them. It is nil for their own order.
	Order() ops.Selection
}

// NewQuotient is the kind of quotient that a key's Z points were made for.
type NewQuotient[F comparable] func(*Rows[F]) (Quotient[F], error)

// Rows is a circuit's matrices on a device.
type Rows[F comparable] struct {
	Host       *curve.Field[F]
	Field      ops.Field[F]
	Domain     ops.Domain[F]
	DomainSize int
	Matrices   []ops.Matrix[F]
}

// Apply multiplies each matrix by the wires.
func (r *Rows[F]) Apply(ctx context.Context, v Vectors[F], t *Transcript) error {
	for i, m := range r.Matrices {
		if err := m.Apply(ctx, v.Values[i], v.Wires, v.Proofs); err != nil {
			return err
		}
		if err := recordVector(t, stagesOfRows[i], v.Values[i]); err != nil {
			return err
		}
	}
	return nil
}

// Polynomials views one of Vectors.Values as a row for each proof.
func (r *Rows[F]) Polynomials(values ops.Vector[F]) ops.Rows[F] {
	return ops.Rows[F]{Vector: values, Count: values.Len() / r.DomainSize, Size: r.DomainSize, Stride: r.DomainSize}
}

// MultiplyOnCoset leaves the values of a·b on the coset of shift in a's vector. It takes four transforms.
func (r *Rows[F]) MultiplyOnCoset(v Vectors[F], shift F) error {
	a, b := v.Values[0], v.Values[1]
	for _, values := range []ops.Vector[F]{a, b} {
		if err := r.Domain.MoveToCoset(r.Polynomials(values), shift); err != nil {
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
	f.Inverse(&q.plus, f.Sub(&q.plus, f.Pow(&q.plus, &f.Shift, r.DomainSize), &f.One))
	f.Neg(&q.minus, &q.plus)
	return q, nil
}

func (*coefficients[F]) Order() ops.Selection { return nil }

// EvaluateRows checks all proofs at once, and after a broken row goes on with the next proof.
func (q *coefficients[F]) EvaluateRows(ctx context.Context, v Vectors[F], t *Transcript) (checks []error, err error) {
	if err := q.Apply(ctx, v, t); err != nil {
		return nil, err
	}
	checks = make([]error, v.Proofs)
	for proof := 0; proof < v.Proofs; proof++ {
		rest := v.Members(proof, v.Proofs).Values
		row, err := q.Field.CheckProduct(rest[0], rest[1], rest[2])
		if err != nil || row < 0 {
			return checks, err
		}
		proof += row / q.DomainSize
		checks[proof] = BrokenRow(row % q.DomainSize)
	}
	return checks, nil
}

// Divide never evaluates c on the coset: interpolation is linear, so c's coefficients are subtracted afterwards.
func (q *coefficients[F]) Divide(v Vectors[F]) (ops.Vector[F], error) {
	ab, c := v.Values[0], v.Values[2]
	if err := q.MultiplyOnCoset(v, q.Host.Shift); err != nil {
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
	return q.Domain.Transform(q.Polynomials(v), ops.Transform[F]{Inverse: true, In: ops.Natural, Shift: shift})
}
