package cuda

import (
	"context"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

var CheckSupport = checkSupport

// Replan overrides the planner, and makes rounds run however few their pairs.
func Replan[F, P comparable](ctx context.Context, of ops.Bases[F, P], width, tables, rounds int) error {
	b := of.(*bases[F, P])
	plan := newPlan(b.msm.points, b.group.field.Modulus.BitLen(), width, tables)
	plan.rounds = rounds
	return b.group.field.session.run(ops.Normal, func(q *queue) {
		b.replan(ctx, q, plan)
		b.msm.leastPairs = 0
	})
}

// Prober runs the kernels of kernels/probe.cuh.
type Prober struct{ *session }

func NewProber(b backend.Backend, image []byte) (Prober, error) {
	m, err := b.(*card).load(image)
	return Prober{newSession(b.(*card), m)}, err
}

func (p Prober) Close() error { return p.close() }

func Probe[T comparable](p Prober, kernel string, operation int, a, b []T) ([]T, error) {
	z := make([]T, len(a))
	return z, p.run(ops.Normal, func(q *queue) {
		results := store(q, z)
		// Enough threads for two to a value.
		launch(q, kernelName{kernel, "_probe"}, 2*len(z), struct {
			z, a, b          driver.Pointer
			count, operation uint32
		}{results, store(q, a), store(q, b), uint32(len(z)), uint32(operation)})
		q.download(results, curve.Bytes(z))
	})
}
