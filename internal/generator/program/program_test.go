package program

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/generator/field"
)

func bitOf(b *Builder, x Value, i int32) Value {
	return b.Apply(field.Band, b.Apply(field.Shr, x, Small(i)), One)
}

func TestGatesOnBitsAreBits(t *testing.T) {
	b := NewBuilder(field.BN254, 1)
	x := bitOf(b, b.Input(0), 0)
	for i := range int32(100) {
		y := bitOf(b, b.Input(0), i+1)
		x = b.Apply(field.Sub, b.Apply(field.Add, x, y), b.Apply(field.Mul, b.Apply(field.Mul, Small(2), x), y))
		require.Equal(t, bit, b.interval(x))
	}
	require.Equal(t, Zero, b.Apply(field.Mul, x, b.Apply(field.Sub, x, One)))
}

func TestTheSumOfAValuesBitsIsOneOperation(t *testing.T) {
	b := NewBuilder(field.BN254, 1)
	sum, power := Zero, One
	for i := range int32(121) {
		sum, power = b.Apply(field.Add, sum, b.Apply(field.Mul, bitOf(b, b.Input(0), i), power)), b.Apply(field.Add, power, power)
	}
	require.Equal(t, node{interval: wide, kind: kindBits, x: b.Input(0), z: 121}, *b.node(sum))
}

func TestNothingWaitsForTheInverseInIsZero(t *testing.T) {
	b := NewBuilder(field.BN254, 1)
	x := b.Input(0)
	inverse := b.Select(b.Apply(field.Neq, x, Zero), b.Apply(field.Div, One, x), Zero)
	isZero := b.Apply(field.Add, b.Apply(field.Mul, b.Apply(field.Neg, x, x), inverse), One)
	require.Equal(t, Zero, b.Apply(field.Mul, x, isZero))
	uses, err := b.findUses(t.Context(), []Value{One, isZero})
	require.NoError(t, err)
	require.Equal(t, unused, uses[inverse])
}

// chains squares each input many times. Chain i ends in a check that fails for an input of 0, with the code i + 1.
// The first is the longest, so it ends last.
func chains(t *testing.T, count int) *Program {
	b := NewBuilder(field.BN254, count)
	wires := []Value{One}
	for i := range count {
		x := b.Input(i)
		for range 10_000 + 5_000/(1+i) {
			x = b.Apply(field.Mul, x, x)
		}
		b.Check(x, b.AddFailure(Failure{Code: i + 1}))
		wires = append(wires, x)
	}
	p, err := b.Finish(t.Context(), wires)
	require.NoError(t, err)
	return p
}

func TestIndependentChainsRunSideBySide(t *testing.T) {
	require.Equal(t, 1, chains(t, 1).parallelism)
	require.GreaterOrEqual(t, chains(t, 8).parallelism, 8)
}

func TestIndependentChainsShareTheirInversions(t *testing.T) {
	const count, length = 8, 4000
	b := NewBuilder(field.BN254, count)
	wires := []Value{One}
	for i := range count {
		x := b.Input(i)
		for range length {
			x = b.Apply(field.Div, b.Apply(field.Add, x, One), b.Apply(field.Mul, x, x))
		}
		wires = append(wires, x)
	}
	p, err := b.Finish(t.Context(), wires)
	require.NoError(t, err)
	require.Less(t, len(p.tasks), length+2*count, "a task has one inversion")
}

func TestConcurrentRunsEachReportTheirFirstFailure(t *testing.T) {
	const count = 8
	p := chains(t, count)
	var runs sync.WaitGroup
	results := make([]error, count+1)
	for first := range results {
		runs.Go(func() {
			inputs := make([]field.Element, count)
			copy(inputs, slices.Repeat([]field.Element{{3}}, first))
			results[first] = p.Run(t.Context(), inputs, make([]field.Element, p.Wires()), count)
		})
	}
	runs.Wait()
	for first, err := range results[:count] {
		require.Equal(t, &Failure{Code: first + 1}, err)
	}
	require.NoError(t, results[count])
}

func TestAWorkspaceKeepsNoSecret(t *testing.T) {
	s := newSample(field.BN254, 1)
	for range 100 {
		s.grow()
	}
	p, _ := s.finish(t, 5)
	clean, w := p.workspace(), p.workspace()
	for i := range w.spare {
		if i < p.inputs || i >= p.inputs+len(p.constants) {
			w.spare[i][0] = 1
		}
	}
	for i := range w.words[len(p.words):] {
		w.words[len(p.words)+i] = 1
	}
	p.release(w)
	require.Equal(t, clean, w)
}

func TestWrongUse(t *testing.T) {
	p := chains(t, 2)
	require.ErrorContains(t, p.Run(t.Context(), nil, nil, 0), "2 inputs and 3 wires")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, p.Run(cancelled, make([]field.Element, 2), make([]field.Element, 3), 0), context.Canceled)

	_, err := NewBuilder(field.BN254, 0).Finish(t.Context(), []Value{Zero})
	require.ErrorContains(t, err, "constant 1")
	_, err = NewBuilder(field.BN254, 0).Finish(t.Context(), []Value{One, Undefined})
	require.ErrorIs(t, err, errUndefined)

	data := p.Encode()
	_, err = Decode(field.BLS12381, data)
	require.ErrorIs(t, err, errDamaged)
	data[0]++
	_, err = Decode(field.BN254, data)
	require.ErrorIs(t, err, ErrVersion)
}

// FuzzDecode runs what it decodes. Any error is right, but no panic, and no run that cannot be cancelled.
func FuzzDecode(f *testing.F) {
	s := newSample(field.BN254, 2)
	for range 10 {
		s.grow()
	}
	p, _ := s.finish(f, 20)
	f.Add(p.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(field.BN254, data)
		if err != nil || p.Inputs() > 100 {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.NotPanics(t, func() { _ = p.Run(ctx, make([]field.Element, p.Inputs()), make([]field.Element, p.Wires()), 1) })
	})
}
