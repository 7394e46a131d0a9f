package cuda

import (
	"context"
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// maxScaleChunk fills a card many times over, so a larger chunk would only take more memory.
const maxScaleChunk = 1 << 20

func (g *group[F, P]) Scale(ctx context.Context, points []P, first, ratio *F, budget int) error {
	f, shape := g.field, g.shape()
	whole := 1 << bits.Len(uint(max(len(points), 2)-1))
	size, err := largestWithin(budget, min(whole, maxScaleChunk), curve.SizeOf[P](), f.Bytes())
	if err != nil {
		return err
	}
	secrets := []F{*first, *ratio}
	defer clear(secrets)
	factor, step := &secrets[0], &secrets[1] // Of a chunk's first point, and from one chunk to the next.
	for range log2(size) {
		f.Field.Mul(step, step, step)
	}
	return f.session.run(ops.Normal, func(q *queue) {
		stored, scalars := q.allocate(size*curve.SizeOf[P]()), q.allocate(size*f.Bytes())
		defer q.free(stored, scalars)
		for chunk := range slices.Chunk(points, size) {
			q.copyInParallel((*queue).upload, stored, curve.Bytes(chunk))
			f.powers(q, scalars, log2(size), factor, ratio, ops.Natural)
			for begin, count := 0, 0; begin < len(chunk) && q.err == nil; begin += count {
				count = min(piecesAtOnce(q, shape), len(chunk)-begin)
				part := stored.Add(begin * curve.SizeOf[P]())
				pieceArrays{sums: part, points: part, scalars: scalars.Add(begin * f.Bytes())}.sum(ctx, q, shape, count)
				stages.Advance(ctx, count)
			}
			q.copyInParallel((*queue).download, stored, curve.Bytes(chunk))
			f.Field.Mul(factor, factor, step)
		}
	})
}
