package cpu

import (
	"context"
	"sync"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

func (g *group[F, P]) ToLagrange(ctx context.Context, points []P, shift, scale F, _ int) error {
	f := g.field.Field
	stages, factor, err := ops.PlanLagrange(f, len(points), shift, scale)
	if err != nil {
		return err
	}
	points[0] = g.Mul(points[0], factor)
	for _, stage := range stages {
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
					*b = g.Mul(*b, twiddle)
				}
				*a, *b = g.Add(*a, *b), g.Add(*a, g.Neg(*b))
			}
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

// sumRow spreads a long row over the cores.
func (g *group[F, P]) sumRow(ctx context.Context, terms []sparse.Term, coefficients []F, points []P) P {
	var mutex sync.Mutex
	var pieces []P
	parallel.Ranges(len(terms), pointGrain, func(begin, end int) {
		if ctx.Err() != nil {
			return
		}
		products := make([]P, end-begin)
		for i, t := range terms[begin:end] {
			switch t.Coefficient {
			case sparse.One:
				products[i] = points[t.Column]
			case sparse.MinusOne:
				products[i] = g.Neg(points[t.Column])
			default:
				products[i] = g.Mul(points[t.Column], coefficients[t.Coefficient])
			}
		}
		piece := g.Sum(products)
		mutex.Lock()
		defer mutex.Unlock()
		pieces = append(pieces, piece)
	})
	return g.Sum(pieces)
}
