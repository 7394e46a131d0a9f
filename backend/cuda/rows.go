package cuda

import (
	"math/bits"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// layout mirrors Rows in kernels/ntt/rows.cuh.
type layout struct {
	data                 driver.Pointer
	count, sizeBits, gap uint32
}

func layoutOf[F comparable](r ops.Rows[F]) layout {
	return layout{address(r.Vector), uint32(r.Count * r.Size), uint32(log2(r.Size)), uint32(r.Stride - r.Size)}
}

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

func (f *field[F]) Copy(to, from ops.Rows[F]) error {
	if err := ops.CheckCopy(to, from); err != nil {
		return err
	}
	return f.run(func(q *queue) { f.repeat(q, to, from, scales{}) })
}

func (f *field[F]) repeat(q *queue, to, from ops.Rows[F], factors scales) {
	blocks := ceilDiv(from.Count*from.Size, tiles.MovedElements(f.Bytes()))
	launchBlocks(q, f.kernel("_repeat"), blocks, struct {
		to, from layout
		scales
	}{layoutOf(to), layoutOf(from), factors})
}

func (f *field[F]) BitReverse(rows ops.Rows[F]) error {
	if err := rows.Check(rows.Count, rows.Size); err != nil {
		return err
	}
	return f.run(func(q *queue) {
		launchBlocks(q, f.kernel("_reverse"), ceilDiv(rows.Count*rows.Size, tiles.MovedElements(f.Bytes())), layoutOf(rows))
	})
}
