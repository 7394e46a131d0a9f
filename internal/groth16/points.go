package groth16

import (
	"context"
	"slices"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Points is some of a key's points on a device. Each picks its own scalars out of a vector.
type Points[F, P comparable] interface {
	MSM(ctx context.Context, scalars ops.Vector[F]) (P, error)
	PartialMSM(ctx context.Context, scalars ops.Vector[F], begin, end int) (P, error)
	BatchMSM(ctx context.Context, scalars ops.Vector[F], batch int) ([]P, error)
}

// WirePoints are Points whose scalars are wires. They can be summed a range of wires at a time.
type WirePoints[F, P comparable] struct {
	points   Points[F, P]
	group    *curve.Group[F, P]
	wires    ops.Selection
	isSorted func() bool
}

// NewWirePoints takes the wire of each point.
func NewWirePoints[F, P comparable](points Points[F, P], group *curve.Group[F, P], wires ops.Selection) WirePoints[F, P] {
	return WirePoints[F, P]{points, group, wires, sync.OnceValue(func() bool { return slices.IsSorted(wires) })}
}

// wireRange is the wires [begin, end) out of all. Those before them are on the device too.
type wireRange[F comparable] struct {
	all        ops.Vector[F]
	begin, end int
}

// addTo runs a stage that adds the terms of a range of wires to a sum, which the mutex guards.
func (w WirePoints[F, P]) addTo(ctx context.Context, stage string, sum *P, mutex *sync.Mutex, r wireRange[F]) error {
	return runMSM(ctx, stage, func() error {
		terms, err := w.points.PartialMSM(ctx, r.all, w.pointsBefore(r.begin, r.all.Len()), w.pointsBefore(r.end, r.all.Len()))
		if err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		*sum = w.group.Add(*sum, terms)
		return nil
	})
}

// pointsBefore counts the points that belong to the ranges before a wire. gnark and circom list points in their
// wires' order, but no format demands that: a set in any other order belongs wholly to the last range.
func (w WirePoints[F, P]) pointsBefore(wire, allWires int) int {
	switch {
	case wire == allWires:
		return len(w.wires)
	case wire == 0 || !w.isSorted():
		return 0
	}
	count, _ := slices.BinarySearch(w.wires, uint32(wire))
	return count
}
