// Package snarkjs is what differs in Groth16 with circom's keys: the order of the domain, and the quotient.
package snarkjs

import (
	"context"

	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
)

// cosetValues is snarkjs's quotient: the values of a·b - c on a coset, with the division left to the key's points.
type cosetValues[F comparable] struct {
	*groth16.Rows[F]
	theirs Domain[F]
}

// Quotient is the groth16.NewQuotient of a .zkey.
func Quotient[F comparable](r *groth16.Rows[F]) (groth16.Quotient[F], error) {
	domain, err := NewDomain(r.Host, r.DomainSize)
	return &cosetValues[F]{r, domain}, err
}

func (q *cosetValues[F]) Order() ops.Selection { return q.theirs.Places() }

// EvaluateRows can check nothing. The key has no matrix C, so c's values are taken to be a's times b's.
func (q *cosetValues[F]) EvaluateRows(ctx context.Context, v groth16.Vectors[F], t *groth16.Transcript) (checks []error, err error) {
	if err := q.Apply(ctx, v, t); err != nil {
		return nil, err
	}
	return nil, q.Field.Mul(v.Values[2], v.Values[0], v.Values[1])
}

func (q *cosetValues[F]) Divide(v groth16.Vectors[F]) (ops.Vector[F], error) {
	ab, c := v.Values[0], v.Values[2]
	if err := q.MultiplyOnCoset(v, q.theirs.Shift); err != nil {
		return nil, err
	}
	if err := q.Domain.MoveToCoset(q.Polynomials(c), q.theirs.Shift); err != nil {
		return nil, err
	}
	return ab, q.Field.Combine(ab, &q.Host.One, ab, q.Host.Neg(new(F), &q.Host.One), c)
}
