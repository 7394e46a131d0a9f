package cuda

import (
	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

var CheckSupport = checkSupport

// NewBasesOfWidth overrides the planner.
func NewBasesOfWidth[F, P comparable](of ops.Group[F, P], points []P, width int) (ops.Bases[F, P], error) {
	g := of.(*group[F, P])
	return g.newBases(points, nil, ops.Normal, planWidth(len(points), g.field.Modulus.BitLen(), width))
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
		launch(q, kernelName{kernel, "_probe"}, len(z), struct {
			z, a, b          driver.Pointer
			count, operation uint32
		}{results, store(q, a), store(q, b), uint32(len(z)), uint32(operation)})
		q.download(results, curve.Bytes(z))
	})
}
