package groth16

import (
	"context"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Wires is a proof's wires on the host.
type Wires[F comparable] struct {
	Values []F
	// Tail, unless it is nil, is those that Values lacks. A device solves them with Definitions.
	Tail        *solver.Tail[F]
	Definitions ops.Definitions[F]
}

// known lists the wires to upload.
func (w Wires[F]) known() []solver.Span {
	if w.Tail != nil {
		return w.Tail.Known
	}
	return []solver.Span{{End: uint32(len(w.Values))}}
}

// solveTail follows the upload of the other wires.
func (d *Device[F, G1, G2]) solveTail(ctx context.Context, w Wires[F], t *Transcript) error {
	if w.Tail != nil {
		if err := stages.Run(ctx, stageTail, func() error { return w.Definitions.Solve(ctx, d.Wires) }); err != nil {
			return err
		}
	}
	return recordVector(t, stageTail, d.Wires)
}
