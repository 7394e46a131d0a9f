package cuda

import (
	"context"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
)

// chunkedBases is a set with no scratch of its own. Each chunk is a whole MSM in the workspace.
type chunkedBases[F, P comparable] struct {
	ops.Use
	group     *group[F, P]
	points    []P
	minLength int
	plan      msmplan.Plan // Of a full chunk.
	// These are null where the set is streamed.
	storedPoints, storedSelection driver.Pointer
}

func (g *group[F, P]) newChunkedBases(points []P, use ops.Use, minLength int) (ops.Bases[F, P], error) {
	s := g.field.session
	plan, fits := g.shape().Chunk(len(points), g.scalars(use), s.workspace.slotBytes)
	if !fits {
		return nil, s.workspace.tooSmall("a chunk of an MSM")
	}
	b := &chunkedBases[F, P]{Use: use, group: g, points: points, minLength: minLength, plan: plan}
	if use.Placement == ops.Streamed {
		return b, nil
	}
	return b, s.construct(use.Priority, func(q *queue) {
		b.storedPoints, b.storedSelection = store(q, points), store(q, use.Scalars)
	})
}

func (b *chunkedBases[F, P]) Free() error {
	return b.group.field.session.run(ops.Normal, func(q *queue) { q.free(b.storedPoints, b.storedSelection) })
}

// Precompute builds nothing: a set is chunked only where memory is too short for tables.
func (*chunkedBases[F, P]) Precompute(context.Context, int) (int, error) { return 0, nil }

func (b *chunkedBases[F, P]) MSM(ctx context.Context, scalars ops.Vector[F]) (P, error) {
	return b.PartialMSM(ctx, scalars, 0, len(b.points))
}

func (b *chunkedBases[F, P]) BatchMSM(ctx context.Context, scalars ops.Vector[F], batch int) ([]P, error) {
	return ops.MSMsInTurn[F, P](ctx, b, scalars, batch)
}

func (b *chunkedBases[F, P]) PartialMSM(ctx context.Context, scalars ops.Vector[F], begin, end int) (infinity P, err error) {
	if err := ops.HasAtLeast(scalars, b.minLength); err != nil {
		return infinity, err
	}
	sums := make([]P, ceilDiv(end-begin, b.plan.Points))
	defer clear(sums)
	if err := b.group.field.session.eachChunk(ctx, b.Priority, len(sums), func(i int, in *slot) {
		first := begin + i*b.plan.Points
		t := terms{count: min(b.plan.Points, end-first), scalars: address(scalars)}
		t.points, t.selection = b.locate(in, first, first+t.count)
		if b.Scalars == nil {
			t.scalars = t.scalars.Add(first * curve.SizeOf[F]())
		}
		m := newMSM(in.queue, b.group.shape(), msmplan.New(t.count, b.plan.Scalars, b.plan.Width, 1), t.points, in.suballocate)
		sums[i] = b.group.sum(in.queue, &m, t)
	}); err != nil {
		return infinity, err
	}
	return b.group.Sum(sums), nil
}

// locate returns the device's copy of some points and of their selection, which may be null.
func (b *chunkedBases[F, P]) locate(in *slot, begin, end int) (points, selection driver.Pointer) {
	if b.Placement == ops.Streamed {
		if b.Scalars != nil {
			selection = storeInSlot(in, b.Scalars[begin:end])
		}
		return storeInSlot(in, b.points[begin:end]), selection
	}
	if b.Scalars != nil {
		selection = b.storedSelection.Add(begin * msmplan.WordBytes)
	}
	return b.storedPoints.Add(begin * curve.SizeOf[P]()), selection
}
