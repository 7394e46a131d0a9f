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
	domain, err := NewDomain(r.Host, r.Values[0].Len())
	return &cosetValues[F]{r, domain}, err
}

func (q *cosetValues[F]) Order() ops.Selection { return q.theirs.Places() }

// EvaluateRows can check nothing. The key has no matrix C, so c's values are taken to be a's times b's.
func (q *cosetValues[F]) EvaluateRows(ctx context.Context, wires ops.Vector[F], t *groth16.Transcript) (checked bool, err error) {
	if err := q.Apply(ctx, wires, t); err != nil {
		return false, err
	}
	return false, q.Field.Mul(q.Values[2], q.Values[0], q.Values[1])
}

func (q *cosetValues[F]) Divide() (ops.Vector[F], error) {
	ab, c := q.Values[0], q.Values[2]
	if err := q.MultiplyOnCoset(q.theirs.Shift); err != nil {
		return nil, err
	}
	if err := q.Domain.MoveToCoset(ops.OneRow(c), q.theirs.Shift); err != nil {
		return nil, err
	}
	return ab, q.Field.Combine(ab, &q.Host.One, ab, q.Host.Neg(new(F), &q.Host.One), c)
}
