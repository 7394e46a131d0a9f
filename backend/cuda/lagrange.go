package cuda

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// pointBlock is the part of a vector of points that is on the card during an NTT.
type pointBlock[F, P comparable] struct {
	*queue
	group            *group[F, P]
	size             int
	points, twiddles driver.Pointer
}

// ToLagrange takes each block through all the stages whose runs fit in it. Every later stage passes the whole
// vector through the card, which costs little beside its multiplications.
func (g *group[F, P]) ToLagrange(ctx context.Context, points []P, shift, scale F, budget int) error {
	f := g.field
	plan, factor, err := ops.PlanLagrange(f.Field, len(points), shift, scale)
	if err != nil {
		return err
	}
	size, err := largestWithin(budget, max(len(points), 2), curve.SizeOf[P](), f.Bytes()/2)
	if err != nil {
		return err
	}
	points[0] = g.Mul(points[0], factor)
	if len(points) == 1 {
		return ctx.Err()
	}
	return f.session.run(ops.Normal, func(q *queue) {
		b := pointBlock[F, P]{q, g, size, q.allocate(size * curve.SizeOf[P]()), q.allocate(size / 2 * f.Bytes())}
		defer q.free(b.points, b.twiddles)
		within := slices.Clone(plan[:log2(size)])
		for block := range slices.Chunk(points, size) {
			b.pass(ctx, block[:size/2], block[size/2:], within...)
			for i := range within {
				within[i].First = within[i].Others // Only the first block has a first run.
			}
		}
		for _, stage := range plan[len(within):] {
			b.passAll(ctx, points, stage)
		}
	})
}

// passAll runs a stage whose runs are longer than the block.
func (b pointBlock[F, P]) passAll(ctx context.Context, points []P, stage ops.PointStage[F]) {
	f, half := b.group.field.Field, b.size/2
	step := f.Pow(new(F), &stage.Root, half)
	part := ops.PointStage[F]{Half: half, Root: stage.Root, First: stage.First}
	for run := range slices.Chunk(points, 2*stage.Half) {
		for k := 0; k < stage.Half && b.err == nil; k += half {
			b.pass(ctx, run[k:][:half], run[stage.Half+k:][:half], part)
			f.Mul(&part.First, &part.First, step)
		}
		part.First = stage.Others
	}
}

// pass uploads the two halves of a block, runs stages on them, and downloads them again. It fills the card once with
// each launch, so that other streams and a cancellation wait only for that.
func (b pointBlock[F, P]) pass(ctx context.Context, low, high []P, plan ...ops.PointStage[F]) {
	f, shape, butterflies := b.group.field, b.group.shape(), b.size/2
	kernel, middle := shape.kernel("_butterflies"), b.points.Add(len(curve.Bytes(low)))
	b.copyInParallel((*queue).upload, b.points, curve.Bytes(low))
	b.copyInParallel((*queue).upload, middle, curve.Bytes(high))
	for _, stage := range plan {
		runs := butterflies / stage.Half
		if f.powers(b.queue, b.twiddles, log2(stage.Half), &stage.First, &stage.Root, ops.Natural); runs > 1 {
			f.powers(b.queue, b.twiddles.Add(stage.Half*f.Bytes()), log2(stage.Half), &stage.Others, &stage.Root, ops.Natural)
		}
		for begin, end := 0, 0; begin < butterflies && b.err == nil; begin = end {
			end = min(begin+b.resident(kernel)/shape.Lanes, butterflies)
			launch(b.queue, kernel, (end-begin)*shape.Lanes, struct {
				points, twiddles       driver.Pointer
				begin, end, half, runs uint32
			}{b.points, b.twiddles, uint32(begin), uint32(end), uint32(stage.Half), uint32(runs)})
			b.wait(ctx)
			stages.Advance(ctx, end-begin)
		}
	}
	b.copyInParallel((*queue).download, b.points, curve.Bytes(low))
	b.copyInParallel((*queue).download, middle, curve.Bytes(high))
}

// largestWithin halves a count until arrays of so many items, one for each size, fit the budget. It stops at 2.
func largestWithin(budget, count int, itemBytes ...int) (int, error) {
	for {
		total := 0
		for _, bytes := range itemBytes {
			total += msmplan.Footprint(count * bytes)
		}
		if total <= budget {
			return count, nil
		}
		if count /= 2; count < 2 {
			return 0, fmt.Errorf("%w: a vector of points needs %d bytes, and the budget is %d", backend.ErrNoMemory, total, budget)
		}
	}
}
