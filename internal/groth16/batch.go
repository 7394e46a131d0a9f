package groth16

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Member is one proof of a batch.
type Member[F, G1, G2 comparable] struct {
	// Wires are all solved.
	Wires []F
	// Sums receives the result.
	Sums *Sums[G1, G2]
	// Checked says whether the rows could be checked, and Broken is then nil or a BrokenRow.
	Checked bool
	Broken  error
}

// SumBatch is Complete for several proofs, which share every operation. v must have room for them. A broken row
// affects only its own proof, and an error all of them.
func (d *Device[F, G1, G2]) SumBatch(ctx context.Context, v Vectors[F], members []*Member[F, G1, G2]) error {
	v = v.Members(0, len(members))
	wires := make([][]F, len(members))
	for i, m := range members {
		wires[i], m.Sums.Knowledge = m.Wires, make([]G1, len(d.Knowledge))
	}
	if err := stages.Run(ctx, stageUpload, func() error { return v.Wires.Upload(wires...) }); err != nil {
		return err
	}
	form := d.fastest()
	var group errgroup.Group
	group.Go(func() error {
		scalars, err := d.divideBatch(ctx, form, v, members)
		if err != nil {
			return err
		}
		return sumEach(ctx, stageZ, form.z, scalars, len(members), func(i int) *G1 { return &members[i].Sums.Z })
	})
	group.Go(func() error {
		return sumEach(ctx, stageB, d.B.points, v.Wires, len(members), func(i int) *G2 { return &members[i].Sums.B })
	})
	group.Go(func() error {
		return sumEach(ctx, stageA, d.A.points, v.Wires, len(members), func(i int) *G1 { return &members[i].Sums.A })
	})
	group.Go(func() error {
		return sumEach(ctx, stageK, form.k.points, v.Wires, len(members), func(i int) *G1 { return &members[i].Sums.K })
	})
	for c, set := range d.Knowledge {
		group.Go(func() error {
			return sumEach(ctx, stageKnowledge, set.points, v.Wires, len(members), func(i int) *G1 { return &members[i].Sums.Knowledge[c] })
		})
	}
	return group.Wait()
}

func (d *Device[F, G1, G2]) divideBatch(
	ctx context.Context, form *Form[F, G1], v Vectors[F], members []*Member[F, G1, G2],
) (scalars ops.Vector[F], err error) {
	err = stages.Run(ctx, stageQuotient, func() error {
		checks, err := d.Quotient.EvaluateRows(ctx, v, nil)
		if err != nil {
			return err
		}
		for i, broken := range checks {
			members[i].Checked, members[i].Broken = true, broken
		}
		scalars, err = form.divide(v)
		return err
	})
	return scalars, err
}

// sumEach runs a stage that writes each member's MSM to its place.
func sumEach[F, P comparable](ctx context.Context, stage string, points Points[F, P], scalars ops.Vector[F], batch int, place func(i int) *P) error {
	return runMSM(ctx, stage, func() error {
		sums, err := points.BatchMSM(ctx, scalars, batch)
		defer clear(sums)
		for i, sum := range sums {
			*place(i) = sum
		}
		return err
	})
}
