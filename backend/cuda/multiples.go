package cuda

import (
	"cmp"
	"math/bits"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

type group[F, P comparable] struct {
	*curve.Group[F, P]
	field *field[F]
}

func (g *group[F, P]) kernel(name string) kernelName { return kernelName{g.Name, name} }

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
	return g.field.session.run(ops.Normal, func(q *queue) {
		units, selection := store(q, doublings), store(q, scalars)
		table := q.allocate(curve.SizeOf[P]() * windows << width)
		results := q.allocate(len(curve.Bytes(products)))
		defer q.free(units, selection, table, results)

		launch(q, g.kernel("_multiples_table"), windows<<width, struct {
			table, doublings driver.Pointer
			count, width     uint32
		}{table, units, uint32(windows << width), uint32(width)})
		launch(q, g.kernel("_multiples"), len(products), struct {
			products, table, scalars, selection driver.Pointer
			count, width                        uint32
		}{results, table, address(v), selection, uint32(len(products)), uint32(width)})
		q.spread((*queue).download, results, curve.Bytes(products))
	})
}
