package cpu

import (
	"context"
	"math/bits"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

type group[F, P comparable] struct {
	*curve.Group[F, P]
	field *field[F]
}

type bases[F, P comparable] struct {
	group     *group[F, P]
	points    []P
	selection ops.Selection
	minLength int
	repeats   bool

	mutex    sync.Mutex
	selected []F // A copy of the scalars, where they must be gathered or changed.
}

func (g *group[F, P]) NewBases(points []P, use ops.Use) (ops.Bases[F, P], error) {
	minLength, err := use.Scalars.MinLength(len(points))
	if err != nil {
		return nil, err
	}
	b := &bases[F, P]{group: g, points: points, selection: use.Scalars, minLength: minLength, repeats: use.Repeats}
	if use.Scalars != nil || use.Repeats {
		b.selected = g.field.memory.allocate(len(points))
	}
	return b, nil
}

// Precompute builds nothing: gnark-crypto's MSM takes no tables.
func (*bases[F, P]) Precompute(context.Context, int) (int, error) { return 0, nil }

func (b *bases[F, P]) Free() error { return b.group.field.memory.free(b.selected) }

func (b *bases[F, P]) MSM(ctx context.Context, v ops.Vector[F]) (P, error) {
	return b.PartialMSM(ctx, v, 0, len(b.points))
}

func (b *bases[F, P]) BatchMSM(ctx context.Context, v ops.Vector[F], batch int) ([]P, error) {
	return ops.MSMsInTurn[F, P](ctx, b, v, batch)
}

func (b *bases[F, P]) PartialMSM(_ context.Context, v ops.Vector[F], begin, end int) (infinity P, err error) {
	if err := ops.HasAtLeast(v, b.minLength); err != nil {
		return infinity, err
	}
	points, scalars := b.points[begin:end], elements(v)
	if b.selected == nil {
		return b.group.MultiExp(points, scalars[begin:end])
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for i := begin; i < end; i++ {
		b.selected[i] = scalars[b.selection.At(i)]
	}
	if b.repeats {
		return b.group.sumRepeating(points, b.selected[begin:end])
	}
	return b.group.MultiExp(points, b.selected[begin:end])
}

const (
	// productsPerEntryBits gives a window of the table one entry for about 2^5 products. An entry takes
	// an inversion, and so costs many times a product's addition.
	productsPerEntryBits = 5
	// maxTableWidth keeps the table to about 20 MB on BN254's G1.
	maxTableWidth = 14
)

// Multiples looks each digit of a scalar up in a table. gnark-crypto's batch multiplication would
// double 254 times per point, and leave the digits of a setup's secrets on the heap.
func (g *group[F, P]) Multiples(products []P, v ops.Vector[F], scalars ops.Selection) error {
	if err := ops.CheckMultiples(len(products), v, scalars); err != nil {
		return err
	}
	width := min(max(bits.Len(uint(len(products)))-productsPerEntryBits, 1), maxTableWidth)
	table := g.multiplesTable(width)
	parallel.Ranges(len(products), pointGrain, func(begin, end int) {
		var integer F
		limbs, terms := curve.Limbs(&integer), make([]P, len(table))
		defer clear(limbs)
		defer clear(terms)
		for i := begin; i < end; i++ {
			g.field.Integer(&integer, &elements(v)[scalars.At(i)])
			for window := range table {
				terms[window] = table[window][curve.Window(limbs, window*width, width)]
			}
			products[i] = g.Sum(terms)
		}
	})
	return nil
}

// multiplesTable holds d·2^(width·w)·G at [w][d].
func (g *group[F, P]) multiplesTable(width int) [][]P {
	table := make([][]P, (g.field.Modulus.BitLen()+width-1)/width)
	unit := g.Generator
	for window := range table {
		table[window] = make([]P, 1<<width)
		table[window][1] = unit
		for range width {
			unit = g.Add(unit, unit)
		}
	}
	parallel.Ranges(len(table), 1, func(window, _ int) {
		row := table[window]
		for d := 2; d < len(row); d++ {
			row[d] = g.Add(row[d-1], row[1])
		}
	})
	return table
}
