package residency

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
)

// A key that has made many proofs with its tables is transformed, so that the quotient takes four NTTs and not six.
// The transformed points lie beside the original ones, within the tables' budget, and go when the tables do.

// transform is the run of a device's transformation.
func (k *Key[F, G1, G2]) transform(ctx context.Context, on ops.Processor, d *device[F, G1, G2], proofs int) error {
	matrices, err := k.source.Matrices()
	if err != nil {
		return err
	}
	plan := d.PlanTransform(k.source.Key, matrices[2])
	if due := proofsBeforeTransform(k.shape, len(plan.Wires)); proofs < due {
		return notDue(due)
	}
	budget, err := d.tables.budget(int(d.tables.bytes.Load()))
	if err != nil {
		return err
	}
	// With fewer tables than the original points have, the new ones would lose more than they gain. A set's memory
	// without tables counts twice, since it is freed only once they are built.
	bare, tabled := k.bareBytes(on, len(plan.Wires)), d.tables.built()
	vectors := on.Needs(ops.KeyShape{Curve: k.shape.Curve, Domain: k.shape.Domain, Wires: k.shape.Wires}).Most // For the check.
	needed := 2*bare + vectors + tabled[d.z] + tabled[d.k]/max(k.shape.K, 1)*len(plan.Wires)
	if needed > budget {
		return fmt.Errorf("%w: a transformed key needs %d MiB, and %d MiB are left for tables", backend.ErrNoMemory, mebibytes(needed), budget>>20)
	}
	z, wirePoints, err := plan.Points(ctx, d.session.G1, budget)
	if err != nil {
		return err
	}
	var sets baseSets[F, G1]
	kept, err := k.loadTransformed(ctx, d, &sets, z, wirePoints, plan.Wires, budget-bare-vectors)
	if err != nil {
		return errors.Join(err, sets.free())
	}
	d.transformation.free = sets.free
	d.tables.bytes.Add(int64(bare + kept))
	return nil
}

// bareBytes is the memory of Z' and of a K' of so many points, before they have tables.
func (k *Key[F, G1, G2]) bareBytes(on ops.Processor, points int) int {
	with, without := k.shape, k.shape
	with.Z, with.K, without.Z, without.K = k.shape.Domain, points, 0, 0
	return on.Needs(with).Most - on.Needs(without).Most
}

// baseSets are Z' and K', as far as they are loaded.
type baseSets[F, P comparable] []ops.Bases[F, P]

func (s baseSets[F, P]) free() (err error) {
	for _, set := range s {
		err = errors.Join(err, set.Free())
	}
	return err
}

// loadTransformed builds the tables before the check, so that it covers them too. It returns their bytes.
func (k *Key[F, G1, G2]) loadTransformed(
	ctx context.Context, d *device[F, G1, G2], sets *baseSets[F, G1], z, wirePoints []G1, wires ops.Selection, budget int,
) (kept int, err error) {
	uses := []ops.Use{{Batch: d.tables.batch}, {Batch: d.tables.batch, Scalars: wires, Repeats: k.shape.Repeats(len(wires))}}
	for i, points := range [][]G1{z, wirePoints} {
		set, err := d.session.G1.NewBases(points, uses[i])
		if err != nil {
			return 0, err
		}
		*sets = append(*sets, set)
		bytes, err := set.Precompute(ctx, budget-kept)
		if err != nil {
			return 0, err
		}
		kept += bytes
	}
	v, err := groth16.NewVectors(d.session.Field, 1, k.shape.Wires, k.shape.Domain)
	if err != nil {
		return 0, errors.Join(err, v.Free())
	}
	form, err := d.CheckTransformed(ctx, (*sets)[0], groth16.NewWirePoints((*sets)[1], k.source.Curve.G1, wires), v)
	if err := errors.Join(err, v.Free()); err != nil {
		return 0, err
	}
	d.SetTransformed(form)
	return kept, nil
}
