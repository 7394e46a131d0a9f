package circom

import (
	"context"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// A Lagrange basis is checked against the powers by evaluating one polynomial at τ with both. The polynomial is
// Σ (ρX)ⁱ over i < n, for a random ρ. Its value at x is ((ρx)ⁿ - 1)/(ρx - 1), so neither side needs an FFT, and both
// stream. A wrong basis passes for at most n values of ρ.

// series is first, first·ratio, first·ratio², and so on.
type series[F comparable] struct{ first, ratio F }

// terms returns those from begin to end.
func (s series[F]) terms(f *curve.Field[F], begin, end int) []F {
	terms := make([]F, end-begin)
	parallel.Ranges(len(terms), grain, func(from, to int) {
		f.Mul(&terms[from], f.Pow(&terms[from], &s.ratio, begin+from), &s.first)
		for i := from + 1; i < to; i++ {
			f.Mul(&terms[i], &terms[i-1], &s.ratio)
		}
	})
	return terms
}

// sumOverPowers returns Σ ρⁱ·Pᵢ for i in [first, limit). It asks for the points in chunks.
func (g *group[F, P]) sumOverPowers(ctx context.Context, rho F, first, limit int, points func(begin, end int) []P) (sum P, err error) {
	for begin := first; begin < limit; begin += chunkPoints {
		end := min(begin+chunkPoints, limit)
		part, err := g.MSM(ctx, points(begin, end), series[F]{g.field.One, rho}.terms(g.field, begin, end))
		if err != nil {
			return sum, err
		}
		sum = g.host.Add(sum, part)
	}
	return sum, nil
}

// sumOverBasis returns Σ numerator/(xᵢ - 1)·basis[i].
func (g *group[F, P]) sumOverBasis(ctx context.Context, basis []P, x series[F], numerator F) (sum P, err error) {
	f := g.field
	for begin, end := range chunks(len(basis), chunkPoints) {
		values, denominators := make([]F, end-begin), x.terms(f, begin, end)
		parallel.Ranges(len(values), grain, func(from, to int) {
			for i := from; i < to; i++ {
				f.Sub(&denominators[i], &denominators[i], &f.One)
			}
			f.InvertAll(values[from:to], denominators[from:to], make([]F, curve.InversionScratch(to-from)), &numerator)
		})
		part, err := g.MSM(ctx, basis[begin:end], values)
		if err != nil {
			return sum, err
		}
		sum = g.host.Add(sum, part)
	}
	return sum, nil
}
