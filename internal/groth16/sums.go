package groth16

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Sums are the MSMs of a proof: of the wires with the key's points A, B and K and with each commitment's
// points for a proof of knowledge, and of the quotient with its points Z.
type Sums[G1, G2 comparable] struct {
	A, K, Z   G1
	B         G2
	Knowledge []G1
}

// Points is some of a key's points on a device. Each picks its own scalars out of a vector.
type Points[F, P comparable] interface {
	MSM(ctx context.Context, scalars ops.Vector[F]) (P, error)
}

// Device is a circuit and its key on a processor, with the vectors of one proof at a time.
type Device[F, G1, G2 comparable] struct {
	Wires     ops.Vector[F]
	Quotient  Quotient[F]
	A, K, Z   Points[F, G1]
	B         Points[F, G2]
	Knowledge []Points[F, G1]
}

// Sums runs the MSMs over the wires beside the quotient, and then the quotient's own. If it finds that all
// rows hold, it calls satisfied beside that work, and reads wires no more.
func (d *Device[F, G1, G2]) Sums(ctx context.Context, wires []F, satisfied func(), t *Transcript) (*Sums[G1, G2], error) {
	if err := stages.Run(ctx, stageUpload, func() error { return d.Wires.Upload(wires) }); err != nil {
		return nil, err
	}
	s := &Sums[G1, G2]{Knowledge: make([]G1, len(d.Knowledge))}
	var group errgroup.Group
	group.Go(func() error {
		var scalars ops.Vector[F]
		if err := stages.Run(ctx, stageQuotient, func() error {
			checked, err := d.Quotient.EvaluateRows(ctx, d.Wires, t)
			if err != nil {
				return err
			}
			if checked {
				group.Go(func() error { satisfied(); return nil })
			}
			if scalars, err = d.Quotient.Divide(); err != nil {
				return err
			}
			return recordVector(t, stageQuotient, scalars)
		}); err != nil {
			return err
		}
		return sum(ctx, stageZ, &s.Z, d.Z, scalars, t)
	})
	group.Go(func() error { return sum(ctx, stageB, &s.B, d.B, d.Wires, t) })
	group.Go(func() error { return sum(ctx, stageA, &s.A, d.A, d.Wires, t) })
	group.Go(func() error { return sum(ctx, stageK, &s.K, d.K, d.Wires, t) })
	group.Go(func() error {
		for i, points := range d.Knowledge {
			if err := sum(ctx, stageKnowledge, &s.Knowledge[i], points, d.Wires, t); err != nil {
				return err
			}
		}
		return nil
	})
	return s, group.Wait()
}

func sum[F, P comparable](ctx context.Context, stage string, result *P, points Points[F, P], scalars ops.Vector[F], t *Transcript) error {
	return stages.Run(ctx, stage, func() (err error) {
		if *result, err = points.MSM(ctx, scalars); err != nil {
			return fmt.Errorf("%s: %w", stage, err)
		}
		Record(t, stage, *result)
		return nil
	})
}
