package residency

import (
	"context"
	"errors"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
)

// TakeTail implements groth16.Workspace. It declines once a card has been short of memory for the key, until one is not.
func (w *Workspace[F, G1, G2]) TakeTail(tail *solver.Tail[F]) bool {
	if !w.isShort.Load() {
		w.tail = tail
	}
	return w.tail != nil
}

// wiresFor leaves the tail to a device that has room for it, and otherwise solves it on the host. The solver is
// compiled while the key loads, so a device gets the tail's definitions only with its first proof.
func (w *Workspace[F, G1, G2]) wiresFor(ctx context.Context, d *device[F, G1, G2]) (groth16.Wires[F], error) {
	if w.tail == nil {
		return groth16.Wires[F]{Values: w.buffer}, nil
	}
	if d.definitions == nil && d.isResident() {
		loaded, err := d.session.Field.NewDefinitions([3]ops.Matrix[F](d.matrices), w.tail.Batches)
		if err == nil {
			d.definitions = loaded
		} else if !errors.Is(err, backend.ErrNoMemory) {
			return groth16.Wires[F]{}, err
		}
	}
	if d.definitions == nil {
		return groth16.Wires[F]{Values: w.buffer}, w.tail.Solve(ctx, w.buffer)
	}
	return groth16.Wires[F]{Values: w.buffer, Tail: w.tail, Definitions: d.definitions}, nil
}

// completeOnHost follows a failed proof. If a row is broken, the caller checks all wires on the host to name it.
func (w *Workspace[F, G1, G2]) completeOnHost(ctx context.Context, failure error) error {
	if w.tail != nil && errors.As(failure, new(groth16.BrokenRow)) {
		if err := w.tail.Solve(ctx, w.buffer); err != nil {
			return err
		}
	}
	return failure
}
