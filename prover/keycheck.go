package prover

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ops"
)

// Without the .r1cs, a wrong circom witness and a card's corrupted copy of the key both show as a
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

var errKeyCorrupted = fmt.Errorf("%w: the card's copy of the key is corrupted", ErrInvalidProof)

// expectedSums are those of the test wires, which the host computes once, when they are first needed.
type expectedSums[G1, G2 comparable] struct {
	mutex sync.Mutex
	sums  *sums[G1, G2]
}

// checkKeyIfDue counts a refusal of a proof by m, and returns errKeyCorrupted if a check finds that.
// It overwrites wires.
func (f *fleet[F, G1, G2]) checkKeyIfDue(ctx context.Context, m *member[F, G1, G2], wires []F) error {
	refusals := m.refusals.Add(1)
	if m.isHost || refusals < refusalsPerIdleCheck || refusals < refusalsPerBusyCheck && len(f.idle) == 0 {
		return nil
	}
	if !m.refusals.CompareAndSwap(refusals, 0) {
		return nil // A later refusal has the check to make.
	}
	want, err := f.hostSums(context.WithoutCancel(ctx), wires) // Or else each cancelled call would start anew.
	if err != nil {
		return err
	}
	f.writeTestWires(wires, f.testScale())
	m.vectors.Lock()
	defer m.vectors.Unlock()
	return m.use(ctx, func(d *device[F, G1, G2]) error {
		got, err := d.sums(ctx, wires, func() {}, nil)
		if err == nil && (got.a != want.a || got.b != want.b || got.k != want.k || got.z != want.z) {
			return errKeyCorrupted
		}
		return err
	})
}

// hostSums works on the small integers that the test wires are multiples of, and scales the results.
func (f *fleet[F, G1, G2]) hostSums(ctx context.Context, wires []F) (*sums[G1, G2], error) {
	f.expected.mutex.Lock()
	defer f.expected.mutex.Unlock()
	if f.expected.sums != nil {
		return f.expected.sums, nil
	}
	host, err := f.load(ctx, cpu.New().(ops.Processor), math.MaxInt)
	if err != nil {
		return nil, err
	}
	f.writeTestWires(wires, f.curve.Fr.One)
	s, err := host.sums(ctx, wires, func() {}, nil)
	if err := errors.Join(err, host.Close()); err != nil {
		return nil, err
	}
	// The scalars of Z are products of two sums of wires.
	g1, scale := f.curve.G1, f.testScale()
	f.expected.sums = &sums[G1, G2]{
		a: g1.Mul(s.a, scale), k: g1.Mul(s.k, scale), b: f.curve.G2.Mul(s.b, scale), z: g1.Mul(g1.Mul(s.z, scale), scale),
	}
	return f.expected.sums, nil
}

// testScale is a fixed element of full width, so that the card reads every table of every point.
func (f *fleet[F, G1, G2]) testScale() (scale F) {
	f.curve.Fr.SetPseudorandom(&scale, rand.NewPCG(1, 0).Uint64)
	return scale
}

// writeTestWires writes scale times a fixed sequence of small positive integers.
func (f *fleet[F, G1, G2]) writeTestWires(wires []F, scale F) {
	field, integers := f.curve.Fr, rand.NewPCG(2, 0)
	for i := range wires {
		field.Mul(&wires[i], field.SetUint64(&wires[i], 1+integers.Uint64()>>(64-testWireBits)), &scale)
	}
}
