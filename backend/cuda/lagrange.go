package cuda

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
)

// ToLagrange fills the card once with each launch, so that other streams and a cancellation wait only for that.
func (g *group[F, P]) ToLagrange(ctx context.Context, points []P, shift, scale F, budget int) error {
	f, shape, butterflies := g.field, g.shape(), len(points)/2
	stages, factor, err := ops.PlanLagrange(f.Field, len(points), shift, scale)
	if err != nil {
		return err
	}
	if err := g.admitPointVectors(budget, len(curve.Bytes(points)), butterflies*f.Bytes()); err != nil {
		return err
	}
	points[0] = g.Mul(points[0], factor)
	return f.session.run(ops.Normal, func(q *queue) {
		stored, twiddles := store(q, points), q.allocate(butterflies*f.Bytes())
		defer q.free(stored, twiddles)
		kernel := shape.kernel("_butterflies")
		for logHalf, stage := range stages {
			runs := butterflies / stage.Half
			if f.powers(q, twiddles, logHalf, &stage.First, &stage.Root, ops.Natural); runs > 1 {
				f.powers(q, twiddles.Add(stage.Half*f.Bytes()), logHalf, &stage.Others, &stage.Root, ops.Natural)
			}
			for begin, end := 0, 0; begin < butterflies && q.err == nil; begin = end {
				end = min(begin+q.resident(kernel)/shape.Lanes, butterflies)
				launch(q, kernel, (end-begin)*shape.Lanes, struct {
					points, twiddles       driver.Pointer
					begin, end, half, runs uint32
				}{stored, twiddles, uint32(begin), uint32(end), uint32(stage.Half), uint32(runs)})
				q.wait(ctx)
			}
		}
		q.copyInParallel((*queue).download, stored, curve.Bytes(points))
	})
}

// admitPointVectors fails unless the images have this group's kernels for ops.PointVectors, and arrays of so many bytes fit the budget.
func (g *group[F, P]) admitPointVectors(budget int, arrays ...int) error {
	if g.Degree() > 1 {
		return fmt.Errorf("%w: a card has no kernels for vectors of points of %s", errors.ErrUnsupported, g.Name)
	}
	total := 0
	for _, bytes := range arrays {
		total += msmplan.Footprint(bytes)
	}
	if total > budget {
		return fmt.Errorf("%w: a vector of points needs %d MiB, and the budget is %d MiB", backend.ErrNoMemory, mebibytes(total), budget>>20)
	}
	return nil
}
