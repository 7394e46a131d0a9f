package generator_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// collatzCircuit counts steps, and never ends for 0.
const collatzCircuit = `pragma circom 2.0.0;
function steps(x) {
    var count = 0;
    while (x != 1) {
        x = x % 2 == 0 ? x \ 2 : 3 * x + 1;
        count++;
    }
    return count;
}
template Collatz() {
    signal input x;
    signal output count <-- steps(x);
}
component main = Collatz();
`

// methods returns a calculation for each, by its name.
func methods(s subject) map[string]func(context.Context, string) ([]field.Element, generator.Method, error) {
	with := func(g *generator.Generator, log io.Writer) func(context.Context, string) ([]field.Element, generator.Method, error) {
		return func(ctx context.Context, input string) ([]field.Element, generator.Method, error) {
			return calculate(ctx, g, []byte(input), generator.Options{Log: log})
		}
	}
	return map[string]func(context.Context, string) ([]field.Element, generator.Method, error){
		"compiled": with(s.compiled, nil), "interpreted": with(s.uncompiled, nil), "wazero": with(s.uncompiled, io.Discard),
	}
}

func TestUntrustedWasm(t *testing.T) {
	t.Parallel()
	wasm := latestCircom(t).target(field.BN254, 0).build(t, collatzCircuit)
	const input = `{"x":27}`
	want := []field.Element{{1}, {111}, {27}}

	t.Run("an endless loop is cancelled", func(t *testing.T) {
		for name, run := range methods(compile(t, wasm)) {
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			_, _, err := run(ctx, `{"x":0}`)
			cancel()
			require.ErrorIs(t, err, context.DeadlineExceeded, name)
			wires, method, err := run(t.Context(), input)
			require.NoError(t, err)
			require.Equal(t, name, method.String())
			require.Equal(t, want, wires)
		}
	})

	t.Run("concurrent use", func(t *testing.T) {
		g := open(t, wasm)
		var users errgroup.Group
		for i := range 24 {
			users.Go(func() error {
				if i%8 == 4 {
					return g.Compile(t.Context())
				}
				o := generator.Options{Log: []io.Writer{nil, nil, io.Discard}[i%3]}
				wires, _, err := calculate(t.Context(), g, fmt.Appendf(nil, `{"x":%d}`, 1<<i), o)
				if err == nil && wires[1] != (field.Element{uint64(i)}) {
					err = fmt.Errorf("2^%d takes %v steps", i, wires[1].Big())
				}
				return err
			})
		}
		require.NoError(t, users.Wait())
		require.True(t, g.Method().Compiled)
	})

	t.Run("other arithmetic runs in wazero", func(t *testing.T) {
		// The field library's function that clears a number now takes two limbs in the other order.
		clearLimb := func(offset byte) []byte { return []byte{0x20, 0, 0x42, 0, 0x37, 3, offset} }
		g := open(t, bytes.Replace(wasm, append(clearLimb(8), clearLimb(16)...), append(clearLimb(16), clearLimb(8)...), 1))
		for _, step := range []string{"interpreted", "compiled"} {
			wires, method, err := calculate(t.Context(), g, []byte(input), generator.Options{})
			require.NoError(t, err)
			require.Equal(t, want, wires)
			require.Equal(t, "wazero", method.String())
			require.Contains(t, method.Reason, "cannot be "+step+": its field arithmetic is not")
			require.NoError(t, g.Compile(t.Context()))
			require.Nil(t, g.Compiled())
		}
	})

	t.Run("a file that is cut short is refused", func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 6))
		for range 200 {
			_, err := generator.Open(wasm[:random.IntN(len(wasm)*3/4)])
			require.Error(t, err)
		}
	})
}

// requireSafe runs a damaged .wasm by every method. None may panic, or give a wire that is not below the prime. Their
// wires may differ, since damaged code can address half of an element.
func requireSafe(t *testing.T, wasm []byte, which uint8) {
	t.Helper()
	g, err := generator.Open(wasm)
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	run := func(o generator.Options) {
		_, method, err := calculate(ctx, g, fmt.Appendf(nil, `{"which":%d,"secret":7}`, which), o)
		require.NotContains(t, fmt.Sprint(method.Reason, err), guard.ErrPanic.Error())
		require.NotErrorIs(t, err, errUnreduced)
	}
	run(generator.Options{Log: io.Discard})
	run(generator.Options{})
	if g.Compile(ctx) == nil {
		run(generator.Options{})
	}
}

func TestFlippedBits(t *testing.T) {
	t.Parallel()
	wasm := latestCircom(t).target(field.BN254, 0).build(t, circuit(t, "asserts"))
	for seed := range seeds(t, 300) {
		random, changed := rand.New(rand.NewPCG(seed, 7)), slices.Clone(wasm)
		changed[len(changed)-1-random.IntN(len(changed)/2)] ^= 1 << random.IntN(8) // The first half is the library.
		requireSafe(t, changed, 6)
	}
}

// FuzzWasm changes some bytes of a real file. They are counted from the end, where its templates are.
func FuzzWasm(f *testing.F) {
	wasm := latestCircom(f).target(field.BN254, 0).build(f, circuit(f, "asserts"))
	f.Add(uint32(0), []byte{}, uint8(6))
	f.Add(uint32(9000), []byte{1}, uint8(3))
	f.Fuzz(func(t *testing.T, fromEnd uint32, patch []byte, which uint8) {
		changed := slices.Clone(wasm)
		copy(changed[len(changed)-1-int(fromEnd)%len(changed):], patch)
		requireSafe(t, changed, which)
	})
}

// FuzzOpen takes whole files, and runs none.
func FuzzOpen(f *testing.F) {
	f.Add(latestCircom(f).target(field.BN254, 0).build(f, collatzCircuit))
	f.Fuzz(func(t *testing.T, data []byte) {
		if g, err := generator.Open(data); err == nil {
			require.True(t, generator.Recognize(data))
			require.Positive(t, g.Wires())
		}
	})
}
