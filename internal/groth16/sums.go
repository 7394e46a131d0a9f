package groth16

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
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
	// isTransformed is that of the Form of K and Z, for a proof that is in no batch.
	isTransformed bool
}

// record adds the sums to a transcript.
func (s *Sums[G1, G2]) record(t *Transcript, add func(p, q G1) G1) {
	if t == nil {
		return
	}
	Record(t, stageA, s.A)
	Record(t, stageB, s.B)
	if !s.isTransformed {
		Record(t, stageK, s.K)
		Record(t, stageZ, s.Z)
	}
	Record(t, stageTotal, add(s.K, s.Z))
	Record(t, stageKnowledge, s.Knowledge...)
}

// PartialSums are one proof's sums so far. An MSM is linear, so the first wires can be summed while the rest are
// solved, and on any device. The zero value has summed nothing, and after a failure the sums are void.
type PartialSums[G1, G2 comparable] struct {
	Sums[G1, G2]
	// claimed counts the first wires, which some call has summed or is summing.
	claimed int
	// adding is held to add to a sum.
	adding sync.Mutex
}

// Wipe clears the sums.
func (p *PartialSums[G1, G2]) Wipe() {
	clear(p.Knowledge)
	p.Sums = Sums[G1, G2]{}
}

// Device is a circuit and its key on a processor, with the vectors of one proof at a time. That proof's Complete
// may start while its Extend is running.
type Device[F, G1, G2 comparable] struct {
	Vectors[F]
	Quotient  Quotient[F]
	Z         Points[F, G1]
	A, K      WirePoints[F, G1]
	B         WirePoints[F, G2]
	Knowledge []WirePoints[F, G1]
	// transformed is nil, or another form of Z and K.
	transformed atomic.Pointer[Form[F, G1]]

	uploading sync.Mutex
	// Wires starts with so many uploaded wires of the owner's proof.
	owner    *PartialSums[G1, G2]
	uploaded int
}

// Extend adds to p the terms that it lacks of solved. Those are the first of the proof's wires, and are final.
func (d *Device[F, G1, G2]) Extend(ctx context.Context, p *PartialSums[G1, G2], solved []F) error {
	ctx = stages.Observe(ctx, func(string, time.Duration) {}) // Each stage is reported once, by Complete.
	claimed, err := d.upload(p, Wires[F]{Values: solved})
	if err != nil {
		return err
	}
	var group errgroup.Group
	d.sumWires(ctx, &group, p, claimed)
	return group.Wait()
}

// Complete adds to p all that no call of Extend does. It solves the tail, runs the MSMs over the remaining wires beside
// the quotient, and then the quotient's own. If it finds that all rows hold, it calls satisfied beside that work, and
// reads wires no more.
func (d *Device[F, G1, G2]) Complete(ctx context.Context, p *PartialSums[G1, G2], wires Wires[F], satisfied func(), t *Transcript) error {
	var claimed claimedWires[F, G1]
	if err := stages.Run(ctx, stageUpload, func() (err error) {
		claimed, err = d.upload(p, wires)
		return err
	}); err != nil {
		return err
	}
	if err := d.solveTail(ctx, wires, t); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error {
		var scalars ops.Vector[F]
		if err := stages.Run(ctx, stageQuotient, func() error {
			checks, err := d.Quotient.EvaluateRows(ctx, d.Vectors, t)
			if err != nil {
				return err
			}
			if checks != nil {
				if checks[0] != nil {
					return checks[0]
				}
				group.Go(func() error { satisfied(); return nil })
			}
			if scalars, err = claimed.form.divide(d.Vectors); err != nil || claimed.form.isTransformed {
				return err
			}
			return recordVector(t, stageQuotient, scalars)
		}); err != nil {
			return err
		}
		return runMSM(ctx, stageZ, func() (err error) {
			p.Z, err = claimed.form.z.MSM(ctx, scalars)
			return err
		})
	})
	d.sumWires(ctx, &group, p, claimed)
	if err := group.Wait(); err != nil || t == nil || !claimed.form.isTransformed {
		return err
	}
	return d.recordOriginal(ctx, t)
}

// claimedWires is the terms that one call adds to a proof's sums.
type claimedWires[F, G1 comparable] struct {
	form *Form[F, G1]
	// wiresOfK are the same as the other sums' wires, unless K is redone.
	wires, wiresOfK wireRange[F]
}

// upload copies the wires that the device lacks, and claims those that p lacks. The two differ where another
// proof has used the device since p last did.
func (d *Device[F, G1, G2]) upload(p *PartialSums[G1, G2], wires Wires[F]) (claimed claimedWires[F, G1], err error) {
	d.uploading.Lock()
	defer d.uploading.Unlock()
	if d.owner != p {
		d.owner, d.uploaded = p, 0
	}
	for _, span := range wires.known() {
		if begin, end := max(int(span.Begin), d.uploaded), int(span.End); begin < end {
			if err := d.Wires.Slice(begin, end).Upload(wires.Values[begin:end]); err != nil {
				return claimed, err
			}
		}
	}
	d.uploaded = max(d.uploaded, len(wires.Values))
	if p.Knowledge == nil {
		p.Knowledge = make([]G1, len(d.Knowledge))
	}
	form, redoK := d.formFor(p)
	lacking := wireRange[F]{d.Wires, p.claimed, max(p.claimed, len(wires.Values))}
	if claimed = (claimedWires[F, G1]{form, lacking, lacking}); redoK {
		claimed.wiresOfK.begin = 0
	}
	p.claimed = lacking.end
	return claimed, nil
}

// sumWires starts the MSMs over a range of wires.
func (d *Device[F, G1, G2]) sumWires(ctx context.Context, group *errgroup.Group, p *PartialSums[G1, G2], c claimedWires[F, G1]) {
	r := c.wires
	group.Go(func() error { return d.B.addTo(ctx, stageB, &p.B, &p.adding, r) })
	group.Go(func() error { return d.A.addTo(ctx, stageA, &p.A, &p.adding, r) })
	group.Go(func() error { return c.form.k.addTo(ctx, stageK, &p.K, &p.adding, c.wiresOfK) })
	group.Go(func() error {
		for i, points := range d.Knowledge {
			if err := points.addTo(ctx, stageKnowledge, &p.Knowledge[i], &p.adding, r); err != nil {
				return err
			}
		}
		return nil
	})
}

// runMSM runs a stage, and names it in its error.
func runMSM(ctx context.Context, stage string, msm func() error) error {
	return stages.Run(ctx, stage, func() error {
		if err := msm(); err != nil {
			return fmt.Errorf("%s: %w", stage, err)
		}
		return nil
	})
}
