package cuda

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// bases owns all the scratch of its MSM, so that a proof allocates nothing.
type bases[F, P comparable] struct {
	group            *group[F, P]
	priority         ops.Priority
	count, minLength int
	batch            int // What Precompute makes room for.
	selection        driver.Pointer

	mutex sync.Mutex
	msm   msm
}

func (g *group[F, P]) NewBases(points []P, use ops.Use) (ops.Bases[F, P], error) {
	minLength, err := use.Scalars.MinLength(len(points))
	if err != nil {
		return nil, err
	}
	if use.Placement != ops.Resident && len(points) > 0 {
		return g.newChunkedBases(points, use, minLength)
	}
	plan := msmplan.Best(len(points), g.scalars(use), 1)
	if plan.Entries() > math.MaxUint32-tiles.SortEntries {
		return nil, fmt.Errorf("an MSM of %d points is beyond the kernels' 32-bit indices", len(points))
	}
	b := &bases[F, P]{group: g, priority: use.Priority, count: len(points), minLength: minLength, batch: use.Batch}
	return b, g.field.session.construct(use.Priority, func(q *queue) {
		if len(points) > 0 {
			b.selection = store(q, use.Scalars)
			b.msm = newMSM(q, g.shape(), plan, store(q, points), q.allocate)
		}
	})
}

func (b *bases[F, P]) Free() error {
	return b.group.field.session.run(ops.Normal, func(q *queue) { q.free(append(b.msm.allocations, b.selection)...) })
}

func (b *bases[F, P]) MSM(ctx context.Context, scalars ops.Vector[F]) (P, error) {
	return b.PartialMSM(ctx, scalars, 0, b.count)
}

func (b *bases[F, P]) PartialMSM(_ context.Context, scalars ops.Vector[F], begin, end int) (sum P, err error) {
	if err := ops.HasAtLeast(scalars, b.minLength); err != nil || begin == end {
		return sum, err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	t := terms{count: end - begin, points: b.msm.table.Add(begin * b.msm.TableBytes(b.msm.Plan)), scalars: address(scalars)}
	if b.selection == 0 {
		t.scalars = t.scalars.Add(begin * curve.SizeOf[F]())
	} else {
		t.selection = b.selection.Add(begin * msmplan.WordBytes)
	}
	err = b.group.field.session.run(b.priority, func(q *queue) { sum = b.group.sum(q, &b.msm, t) })
	return sum, err
}

func (b *bases[F, P]) BatchMSM(_ context.Context, scalars ops.Vector[F], batch int) ([]P, error) {
	if err := ops.CheckBatch(scalars, batch, b.minLength); err != nil {
		return nil, err
	}
	sums := make([]P, batch)
	if b.count == 0 {
		return sums, nil
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return sums, b.group.field.session.run(b.priority, func(q *queue) {
		for begin := 0; begin < batch; begin += b.msm.Batch {
			end := min(begin+b.msm.Batch, batch)
			t := terms{count: b.count, points: b.msm.table, selection: b.selection, stride: scalars.Len() / batch}
			t.scalars = address(ops.Members(scalars, batch, begin, end))
			b.group.sumBatch(q, &b.msm, t, sums[begin:end])
		}
	})
}

func (b *bases[F, P]) Precompute(ctx context.Context, budget int) (kept int, err error) {
	old, shape := b.msm.Plan, b.group.shape() // Only Precompute changes the plan.
	if old.Points == 0 || old.Tables > 1 || old.Edwards || budget == 0 {
		return 0, nil
	}
	err = b.group.field.session.run(ops.Normal, func(q *queue) {
		// The old plan's memory is freed only once the new one is ready, so all of the new must fit the budget.
		best := shape.BestWithin(budget, old, b.batch, b.msm.card)
		if best != old && b.replan(ctx, q, best) {
			kept = shape.Bytes(best) - shape.Bytes(old)
		}
	})
	return kept, err
}

// replan builds a plan's tables while MSMs go on with the old one, and then swaps the two. Each
// launch fills the card once, so that other streams and a cancellation wait only for that.
func (b *bases[F, P]) replan(ctx context.Context, q *queue, plan msmplan.Plan) (swapped bool) {
	shape := b.group.shape()
	next := newMSM(q, shape, plan, q.allocate(plan.Tables*plan.Points*shape.TableBytes(plan)), q.allocate)
	kernel := next.kernel("_build_tables")
	for begin, end := 0, 0; begin < plan.Points && q.err == nil; begin = end {
		end = min(begin+q.resident(kernel)/shape.Lanes, plan.Points)
		launch(q, kernel, (end-begin)*shape.Lanes, struct {
			tables, points                  driver.Pointer
			begin, end, stride, count, step uint32
		}{
			next.table, b.msm.table,
			uint32(begin), uint32(end), uint32(plan.Points), uint32(plan.Tables), uint32(plan.Sets * plan.Width),
		})
		q.wait(ctx)
	}
	if swapped = q.err == nil; swapped {
		b.mutex.Lock()
		b.msm, next = next, b.msm
		b.mutex.Unlock()
	}
	q.free(next.allocations...)
	return swapped
}
