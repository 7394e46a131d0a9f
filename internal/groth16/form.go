package groth16

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gnitro/gnitro/internal/ops"
)

// Form is the points K and Z of a key, either the original or the transformed ones, with the way to find Z's scalars.
// The two forms split the same total differently between the sums K and Z, so all of a proof must use one.
type Form[F, G1 comparable] struct {
	z Points[F, G1]
	k WirePoints[F, G1]
	// divide follows Quotient.EvaluateRows.
	divide        func(Vectors[F]) (ops.Vector[F], error)
	isTransformed bool
}

func (d *Device[F, G1, G2]) original() *Form[F, G1] {
	return &Form[F, G1]{z: d.Z, k: d.K, divide: d.Quotient.Divide}
}

// fastest is the transformed form where the device has it.
func (d *Device[F, G1, G2]) fastest() *Form[F, G1] {
	if f := d.transformed.Load(); f != nil {
		return f
	}
	return d.original()
}

// formFor needs d.uploading. A proof keeps the form in which it began. If that is the transformed one and this device
// lacks it, the proof drops its sum K, which must then be redone from the first wire.
func (d *Device[F, G1, G2]) formFor(p *PartialSums[G1, G2]) (f *Form[F, G1], redoK bool) {
	if p.claimed > 0 && !p.isTransformed {
		return d.original(), false
	}
	f = d.fastest()
	if redoK = p.isTransformed && !f.isTransformed; redoK {
		p.K = *new(G1) // No step is adding to it, since one that runs beside this call has chosen its form on this device.
	}
	p.isTransformed = f.isTransformed
	return f, redoK
}

// ErrBadTransform is the error for transformed points that fail their check.
var ErrBadTransform = errors.New("the transformed key and the original give different sums")

// CheckTransformed returns the form of the results of Transform.Points, if it gives the same total as the original
// on random wires. The two agree whether or not rows hold. Proofs may run meanwhile, so v must not be theirs.
func (d *Device[F, G1, G2]) CheckTransformed(ctx context.Context, z Points[F, G1], k WirePoints[F, G1], v Vectors[F]) (*Form[F, G1], error) {
	q := d.Quotient.(*coefficients[F])
	transformed := &Form[F, G1]{z: z, k: k, isTransformed: true, divide: func(v Vectors[F]) (ops.Vector[F], error) {
		return v.Values[0], q.MultiplyOnCoset(v, q.Host.Shift)
	}}
	wires := make([]F, v.Wires.Len())
	for i := range wires {
		q.Host.SetPseudorandom(&wires[i], rand.Uint64)
	}
	if err := v.Wires.Upload(wires); err != nil {
		return nil, err
	}
	want, err := d.total(ctx, d.original(), v, nil)
	if err != nil {
		return nil, err
	}
	got, err := d.total(ctx, transformed, v, nil)
	if err != nil {
		return nil, err
	}
	if got != want {
		return nil, ErrBadTransform
	}
	return transformed, nil
}

// SetTransformed has later proofs use a form. Nil takes it away again, and nothing may then be running on the device.
func (d *Device[F, G1, G2]) SetTransformed(f *Form[F, G1]) { d.transformed.Store(f) }

// total returns K + Z for the wires that v holds, and records the quotient and both sums.
func (d *Device[F, G1, G2]) total(ctx context.Context, f *Form[F, G1], v Vectors[F], t *Transcript) (none G1, err error) {
	if _, err := d.Quotient.EvaluateRows(ctx, v, nil); err != nil {
		return none, err
	}
	scalars, err := f.divide(v)
	if err != nil {
		return none, err
	}
	if err := recordVector(t, stageQuotient, scalars); err != nil {
		return none, err
	}
	k, err := f.k.points.MSM(ctx, v.Wires)
	if err != nil {
		return none, err
	}
	z, err := f.z.MSM(ctx, scalars)
	if err != nil {
		return none, err
	}
	Record(t, stageK, k)
	Record(t, stageZ, z)
	return f.k.group.Add(k, z), nil
}

// recordOriginal ends a cross-check's proof in the transformed form. Transcripts have the quotient, K and Z in the
// original form, so that any two provers can be compared. The proof's own result shows in the stage K + Z.
func (d *Device[F, G1, G2]) recordOriginal(ctx context.Context, t *Transcript) error {
	_, err := d.total(ctx, d.original(), d.Vectors, t)
	return err
}
