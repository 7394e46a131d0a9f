package residency

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
)

// Where no row can be checked, a wrong witness and a card's corrupted copy of the key both show as a
// refused proof. Loading the key again would let any client slow all others. So the card is given test
// wires now and then, and the key is loaded again only if its sums differ from the host's.
const (
	// refusalsPerIdleCheck refusals make an idle card check its key, which takes as long as a proof.
	// A program that proves once never pays for that.
	refusalsPerIdleCheck = 4
	// refusalsPerBusyCheck refusals make a card check its key although proofs are waiting. That adds
	// 3% to the time which the refused proofs took.
	refusalsPerBusyCheck = 32
)

// testWireBits keeps the host's MSMs over the test wires to one or two windows.
const testWireBits = 16

var errKeyCorrupted = fmt.Errorf("%w: the card's copy of the key is corrupted", groth16.ErrInvalidProof)

// expectedSums are those of the test wires, which the host computes once, when they are first needed.
type expectedSums[G1, G2 comparable] struct {
	mutex sync.Mutex
	sums  *groth16.Sums[G1, G2]
}

// CheckKeyIfDue counts a refusal of the proof from Sums. Its error wraps groth16.ErrInvalidProof if a check
// finds the key corrupted. It overwrites the wires.
func (w *Workspace[F, G1, G2]) CheckKeyIfDue(ctx context.Context) error {
	r := w.used
	refusals := r.refusals.Add(1)
	if r.isCPU() || refusals < refusalsPerIdleCheck || refusals < refusalsPerBusyCheck && len(w.idle) == 0 {
		return nil
	}
	if !r.refusals.CompareAndSwap(refusals, 0) {
		return nil // A later refusal has the check to make.
	}
	return w.abandonable(ctx, func() error { return w.checkKey(ctx, r, w.buffer) })
}

func (k *Key[F, G1, G2]) checkKey(ctx context.Context, r *replica[F, G1, G2], wires []F) error {
	want, err := k.hostSums(context.WithoutCancel(ctx), wires) // Or else each cancelled call would start anew.
	if err != nil {
		return err
	}
	k.writeTestWires(wires, k.testScale())
	return r.useVectors(ctx, func(d *device[F, G1, G2]) error {
		var got groth16.PartialSums[G1, G2]
		err := d.Complete(ctx, &got, groth16.Wires[F]{Values: wires}, func() {}, nil)
		if err == nil && (got.A != want.A || got.B != want.B || got.K != want.K || got.Z != want.Z) {
			return errKeyCorrupted
		}
		return err
	})
}

// hostSums works on the small integers that the test wires are multiples of, and scales the results.
func (k *Key[F, G1, G2]) hostSums(ctx context.Context, wires []F) (*groth16.Sums[G1, G2], error) {
	k.expected.mutex.Lock()
	defer k.expected.mutex.Unlock()
	if k.expected.sums != nil {
		return k.expected.sums, nil
	}
	host, err := k.loadDevice(ctx, cpu.New().(ops.Processor), math.MaxInt)
	if err != nil {
		return nil, err
	}
	k.writeTestWires(wires, k.source.Curve.Fr.One)
	var s groth16.PartialSums[G1, G2]
	err = host.Complete(ctx, &s, groth16.Wires[F]{Values: wires}, func() {}, nil)
	if err := errors.Join(err, host.Close()); err != nil {
		return nil, err
	}
	// The scalars of Z are products of two sums of wires.
	g1, scale := k.source.Curve.G1, k.testScale()
	k.expected.sums = &groth16.Sums[G1, G2]{
		A: g1.Mul(s.A, scale), K: g1.Mul(s.K, scale), B: k.source.Curve.G2.Mul(s.B, scale), Z: g1.Mul(g1.Mul(s.Z, scale), scale),
	}
	return k.expected.sums, nil
}

// testScale is a fixed element of full width, so that the card reads every table of every point.
func (k *Key[F, G1, G2]) testScale() (scale F) {
	k.source.Curve.Fr.SetPseudorandom(&scale, rand.NewPCG(1, 0).Uint64)
	return scale
}

// writeTestWires writes scale times a fixed sequence of small positive integers.
func (k *Key[F, G1, G2]) writeTestWires(wires []F, scale F) {
	field, integers := k.source.Curve.Fr, rand.NewPCG(2, 0)
	for i := range wires {
		field.Mul(&wires[i], field.SetUint64(&wires[i], 1+integers.Uint64()>>(64-testWireBits)), &scale)
	}
}
