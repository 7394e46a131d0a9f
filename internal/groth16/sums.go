package groth16

import (
	"context"
	"fmt"
	"time"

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

// PartialSums are one proof's sums over its first wires. An MSM is linear, so those can be computed while the
// later wires are solved, and on any device. The zero value has summed nothing, and one that has failed is void.
type PartialSums[G1, G2 comparable] struct {
	sums  Sums[G1, G2]
	count int
}

// Wipe leaves the zero value.
func (p *PartialSums[G1, G2]) Wipe() {
	clear(p.sums.Knowledge)
	*p = PartialSums[G1, G2]{}
}

// Device is a circuit and its key on a processor, with the vectors of one proof at a time.
type Device[F, G1, G2 comparable] struct {
	Wires     ops.Vector[F]
	Quotient  Quotient[F]
	Z         Points[F, G1]
	A, K      WirePoints[F, G1]
	B         WirePoints[F, G2]
	Knowledge []WirePoints[F, G1]

	// Wires starts with so many uploaded wires of the owner's proof.
	owner    *PartialSums[G1, G2]
	uploaded int
}

// Extend adds to p the wires of solved that it lacks. Those are the first of the proof's wires, and are final.
func (d *Device[F, G1, G2]) Extend(ctx context.Context, p *PartialSums[G1, G2], solved []F) error {
	ctx = stages.Observe(ctx, func(string, time.Duration) {}) // Each stage is reported once, by Sums.
	if err := d.upload(p, solved); err != nil {
		return err
	}
	var group errgroup.Group
	d.sumWires(ctx, &group, p, len(solved), nil)
	return group.Wait()
}

// Sums completes p. It runs the MSMs over the remaining wires beside the quotient, and then the quotient's own.
// If it finds that all rows hold, it calls satisfied beside that work, and reads wires no more.
func (d *Device[F, G1, G2]) Sums(
	ctx context.Context, p *PartialSums[G1, G2], wires []F, satisfied func(), t *Transcript,
) (*Sums[G1, G2], error) {
	if err := stages.Run(ctx, stageUpload, func() error { return d.upload(p, wires) }); err != nil {
		return nil, err
	}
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
		return sum(ctx, stageZ, &p.sums.Z, t, func() (G1, error) { return d.Z.MSM(ctx, scalars) })
	})
	d.sumWires(ctx, &group, p, len(wires), t)
	return &p.sums, group.Wait()
}

// upload leaves out the wires that the device still has from p's last use of it.
func (d *Device[F, G1, G2]) upload(p *PartialSums[G1, G2], wires []F) error {
	if d.owner != p {
		d.owner, d.uploaded = p, 0
	}
	if err := d.Wires.Slice(d.uploaded, len(wires)).Upload(wires[d.uploaded:]); err != nil {
		return err
	}
	d.uploaded = len(wires)
	return nil
}

// sumWires starts the MSMs that bring p up to the first count wires.
func (d *Device[F, G1, G2]) sumWires(ctx context.Context, group *errgroup.Group, p *PartialSums[G1, G2], count int, t *Transcript) {
	s, part := &p.sums, wireRange[F]{d.Wires, p.count, count}
	if p.count = count; s.Knowledge == nil {
		s.Knowledge = make([]G1, len(d.Knowledge))
	}
	group.Go(func() error { return sum(ctx, stageB, &s.B, t, func() (G2, error) { return d.B.add(ctx, s.B, part) }) })
	group.Go(func() error { return sum(ctx, stageA, &s.A, t, func() (G1, error) { return d.A.add(ctx, s.A, part) }) })
	group.Go(func() error { return sum(ctx, stageK, &s.K, t, func() (G1, error) { return d.K.add(ctx, s.K, part) }) })
	group.Go(func() error {
		for i, points := range d.Knowledge {
			if err := sum(ctx, stageKnowledge, &s.Knowledge[i], t, func() (G1, error) { return points.add(ctx, s.Knowledge[i], part) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// sum runs a stage that gives a point.
func sum[P comparable](ctx context.Context, stage string, result *P, t *Transcript, msm func() (P, error)) error {
	return stages.Run(ctx, stage, func() (err error) {
		if *result, err = msm(); err != nil {
			return fmt.Errorf("%s: %w", stage, err)
		}
		Record(t, stage, *result)
		return nil
	})
}
