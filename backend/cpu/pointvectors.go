package cpu

import (
	"context"
	"math/bits"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func (g *group[F, P]) Scale(ctx context.Context, points []P, first, ratio *F, _ int) error {
	f := g.field.Field
	parallel.Ranges(len(points), pointGrain, func(begin, end int) {
		if ctx.Err() != nil {
			return
		}
		factor := []F{f.One}
		defer clear(factor)
		k := &factor[0]
		for bit := bits.Len(uint(begin)) - 1; bit >= 0; bit-- {
			if f.Mul(k, k, k); begin>>bit&1 == 1 {
				f.Mul(k, k, ratio)
			}
		}
		f.Mul(k, k, first)
		for i := begin; i < end; i++ {
			points[i] = g.Combination(points[i:i+1], factor)
			f.Mul(k, k, ratio)
		}
		stages.Advance(ctx, end-begin)
	})
	return ctx.Err()
}

func (g *group[F, P]) ToLagrange(ctx context.Context, points []P, shift, scale F, _ int) error {
	f := g.field.Field
	plan, factor, err := ops.PlanLagrange(f, len(points), shift, scale)
	if err != nil {
		return err
	}
	points[0] = g.Mul(points[0], factor)
	for _, stage := range plan {
		runs := len(points) / (2 * stage.Half)
		parallel.Ranges(len(points)/2, pointGrain, func(begin, end int) {
			for i := begin; i < end && ctx.Err() == nil; i++ {
				k, run, twiddle := i/runs, i%runs, stage.Others
				if run == 0 {
					twiddle = stage.First
				}
				f.Mul(&twiddle, &twiddle, f.Pow(new(F), &stage.Root, k))
				a, b := &points[2*stage.Half*run+k], &points[2*stage.Half*run+k+stage.Half]
				if twiddle != f.One {
					*b = g.Combination([]P{*b}, []F{twiddle})
				}
				*a, *b = g.Add(*a, *b), g.Add(*a, g.Neg(*b))
			}
			stages.Advance(ctx, end-begin)
		})
	}
	return ctx.Err()
}

func (g *group[F, P]) ApplyMatrix(ctx context.Context, sums []P, m *sparse.Matrix[F], points []P, _ int) error {
	if err := ops.CheckApplyMatrix(sums, m, points); err != nil {
		return err
	}
	parallel.Ranges(m.Rows(), pointGrain, func(begin, end int) {
		for row := begin; row < end; row++ {
			sums[row] = g.sumRow(ctx, m.Row(row), m.Coefficients, points)
		}
	})
	return ctx.Err()
}

const (
	// pieceTerms is the share of a row that a core takes at a time. An MSM of so many takes under 0.1 s on BN254's G1.
	pieceTerms = 1 << 14
	// minMSMTerms is about where buckets begin to take fewer additions than a table for each point does.
	minMSMTerms = 128
)

// sumRow spreads a long row over the cores.
func (g *group[F, P]) sumRow(ctx context.Context, terms []sparse.Term, coefficients []F, points []P) P {
	if len(terms) <= pieceTerms {
		return g.sumPiece(ctx, terms, coefficients, points)
	}
	pieces := make([]P, (len(terms)+pieceTerms-1)/pieceTerms)
	parallel.Ranges(len(terms), pieceTerms, func(begin, end int) {
		pieces[begin/pieceTerms] = g.sumPiece(ctx, terms[begin:end], coefficients, points)
	})
	return g.Sum(pieces)
}

func (g *group[F, P]) sumPiece(ctx context.Context, terms []sparse.Term, coefficients []F, points []P) (infinity P) {
	if len(terms) == 0 || ctx.Err() != nil {
		return infinity
	}
	defer stages.Advance(ctx, len(terms))
	var summands, scaled []P
	var scalars []F
	for _, t := range terms {
		switch t.Coefficient {
		case sparse.One:
			summands = append(summands, points[t.Column])
		case sparse.MinusOne:
			summands = append(summands, g.Neg(points[t.Column]))
		default:
			scaled, scalars = append(scaled, points[t.Column]), append(scalars, coefficients[t.Coefficient])
		}
	}
	if len(scaled) >= minMSMTerms {
		sum, _ := g.MultiExp(scaled, scalars) // It fails only on lengths that differ.
		summands = append(summands, sum)
	} else if len(scaled) > 0 {
		summands = append(summands, g.Combination(scaled, scalars))
	}
	if len(summands) == 1 {
		return summands[0]
	}
	return g.Sum(summands)
}
