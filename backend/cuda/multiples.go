package cuda

import (
	"math/bits"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

const (
	// productsPerEntryBits gives a window of the table one entry for about 2^9 products, so that building
	// the table is a small part of the time.
	productsPerEntryBits = 9
	// minTableWidth halves the additions of a plain double-and-add, for a table of next to no size.
	minTableWidth = 2
	// maxTableWidth keeps the table to about 20 MB on BN254's G1.
	maxTableWidth = 14
)

func (g *group[F, P]) Multiples(products []P, v ops.Vector[F], scalars ops.Selection) error {
	if err := ops.CheckMultiples(len(products), v, scalars); err != nil {
		return err
	}
	width := min(max(bits.Len(uint(len(products)))-productsPerEntryBits, minTableWidth), maxTableWidth)
	windows := ceilDiv(g.field.Modulus.BitLen(), width)
	doublings := []P{g.Generator}
	for i := range windows*width - 1 {
		doublings = append(doublings, g.Add(doublings[i], doublings[i]))
	}
	shape := g.shape()
	return g.field.session.run(ops.Normal, func(q *queue) {
		units, selection := store(q, doublings), store(q, scalars)
		table := q.allocate(curve.SizeOf[P]() * windows << width)
		results := q.allocate(len(curve.Bytes(products)))
		defer q.free(units, selection, table, results)

		launch(q, shape.kernel("_multiples_table"), shape.Lanes*windows<<width, struct {
			table, doublings driver.Pointer
			count, width     uint32
		}{table, units, uint32(windows << width), uint32(width)})
		launch(q, shape.kernel("_multiples"), shape.Lanes*len(products), struct {
			products, table, scalars, selection driver.Pointer
			count, width                        uint32
		}{results, table, address(v), selection, uint32(len(products)), uint32(width)})
		q.copyInParallel((*queue).download, results, curve.Bytes(products))
	})
}
