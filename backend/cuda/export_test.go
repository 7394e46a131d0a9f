package cuda

import (
	"context"
	"hash/fnv"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
)

var CheckSupport = checkSupport

// Replan overrides the planner, and makes rounds run however few their pairs.
func Replan[F, P comparable](ctx context.Context, of ops.Bases[F, P], width, tables, rounds int) error {
	b := of.(*bases[F, P])
	plan := msmplan.New(b.msm.Points, b.msm.Scalars, width, tables)
	plan.Rounds = rounds
	return b.group.field.session.run(ops.Normal, func(q *queue) {
		b.replan(ctx, q, plan)
		b.msm.minPairs, b.msm.card.Wave = 0, 0
	})
}

// PlanOf returns the plan of a resident set.
func PlanOf[F, P comparable](of ops.Bases[F, P]) msmplan.Plan { return of.(*bases[F, P]).msm.Plan }

// Prober runs the kernels of kernels/probe.cuh.
type Prober struct{ *session }

func NewProber(b backend.Backend, image []byte) (Prober, error) {
	m, err := b.(*card).load(image)
	return Prober{newSession(b.(*card), m)}, err
}

func (p Prober) Close() error { return p.close() }

// Probe returns results that are all ones where the kernel does not know the operation.
func Probe[T comparable](p Prober, kernel, operation string, a, b []T, n []uint32) ([]T, error) {
	z, name := make([]T, len(a)), fnv.New32a()
	name.Write([]byte(operation))
	return z, p.run(ops.Normal, func(q *queue) {
		results, first, second, numbers := store(q, z), store(q, a), store(q, b), store(q, n)
		defer q.free(results, first, second, numbers)
		q.fill(results, 0xff, len(curve.Bytes(z)))
		// Enough threads for two to a value.
		launch(q, kernelName{kernel, "_probe"}, 2*len(z), struct {
			z, a, b, n       driver.Pointer
			count, operation uint32
		}{results, first, second, numbers, uint32(len(z)), name.Sum32()})
		q.download(results, curve.Bytes(z))
	})
}

// Forget makes the next use of a card look its kernels up again, and load its modules too if asked.
func Forget(b backend.Backend, modules bool) {
	c := b.(*card)
	for _, m := range c.modules {
		clear(m.kernels)
	}
	if modules {
		clear(c.modules)
	}
}
