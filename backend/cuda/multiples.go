package cuda

import (
	"cmp"
	"math/bits"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

func (g *group[F, P]) Multiples(products []P, v ops.Vector[F], scalars ops.Selection) error {
	reach, err := scalars.Reach(len(products))
	if err := cmp.Or(err, ops.Holds(v, reach)); err != nil {
		return err
	}
	width := min(max(bits.Len(uint(len(products)))-9, 2), 14)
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
		q.spread((*queue).download, results, curve.Bytes(products))
	})
}
