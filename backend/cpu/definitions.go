package cpu

import (
	"context"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// definitionGrain is the number of definitions in a range, which share one inversion.
const definitionGrain = 1 << 10

type definitions[F comparable] struct {
	field   *curve.Field[F]
	sides   [3]matrix[F]
	columns int
	batches []sparse.Batch
}

func (f *field[F]) NewDefinitions(matrices [3]ops.Matrix[F], batches []sparse.Batch) (ops.Definitions[F], error) {
	d := &definitions[F]{field: f.Field, batches: batches}
	for i, loaded := range matrices {
		m := loaded.(matrix[F])
		if err := sparse.CheckBatches(batches, m.Rows(), m.Columns); err != nil {
			return nil, err
		}
		d.sides[i], d.columns = m, max(d.columns, m.Columns)
	}
	return d, nil
}

func (d *definitions[F]) Solve(ctx context.Context, w ops.Vector[F]) error {
	if err := ops.HasAtLeast(w, d.columns); err != nil {
		return err
	}
	for _, b := range d.batches {
		if summed, ok := b.Side.Summed(); ok {
			d.solveRunningSums(elements(w), d.sides[summed], b.Definitions)
		} else {
			parallel.Ranges(len(b.Definitions), definitionGrain, func(begin, end int) {
				d.solve(elements(w), b.Side, b.Definitions[begin:end])
			})
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// solveRunningSums finds on all cores what each row adds, with the sums at zero, and then adds those up in order.
func (d *definitions[F]) solveRunningSums(w []F, summed matrix[F], list []sparse.Definition) {
	var zero F
	for _, definition := range list {
		w[definition.Column] = zero
	}
	sums := make([]F, len(list))
	defer clear(sums)
	parallel.Ranges(len(list), definitionGrain, func(begin, end int) {
		scratch := make([]F, 1)
		defer clear(scratch)
		for i := begin; i < end; i++ {
			summed.evaluate(&sums[i], &scratch[0], list[i].RowNumber(), w)
		}
	})
	for i, definition := range list {
		if definition.Row&sparse.Continues != 0 {
			d.field.Add(&sums[i], &sums[i], &sums[i-1])
		}
		w[definition.Column] = sums[i]
	}
}

// solve evaluates the rows with their unknowns at zero. A product is then a·b - c, and a quotient c/b - a.
func (d *definitions[F]) solve(w []F, unknown sparse.Side, list []sparse.Definition) {
	var zero F
	f, n := d.field, len(list)
	scratch := make([]F, 4*n+curve.InversionScratch(n))
	defer clear(scratch)
	values, results, rest := [3][]F{scratch[:n], scratch[n : 2*n], scratch[2*n : 3*n]}, scratch[3*n:4*n], scratch[4*n:]
	for i, definition := range list {
		w[definition.Column] = zero
		for side, m := range d.sides {
			m.evaluate(&values[side][i], &rest[0], int(definition.Row), w)
		}
	}
	if unknown == sparse.InC {
		f.MulVectors(results, values[0], values[1])
	} else {
		denominators := values[1-unknown]
		for i := range denominators {
			if denominators[i] == zero {
				denominators[i], values[unknown][i], values[2][i] = f.One, zero, zero
			}
		}
		f.InvertAll(results, denominators, rest, &f.One)
		f.MulVectors(results, results, values[2])
	}
	for i, definition := range list {
		f.Sub(&w[definition.Column], &results[i], &values[unknown][i])
	}
}
