package generator_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/generator/field"
)

var fields = []*field.Field{field.BN254, field.BLS12381}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func open(t testing.TB, source []byte) *generator.Generator {
	t.Helper()
	g, err := generator.Open(source)
	require.NoError(t, err)
	return g
}

var errUnreduced = errors.New("a wire is not reduced")

// calculate returns the wires as plain integers.
func calculate(ctx context.Context, g *generator.Generator, input []byte, o generator.Options) ([]field.Element, generator.Method, error) {
	if g.Curve().ID == curve.BN254.ID {
		return calculateIn(ctx, curve.BN254.Fr, g, input, o)
	}
	return calculateIn(ctx, curve.BLS12381.Fr, g, input, o)
}

func calculateIn[F comparable](
	ctx context.Context, f *curve.Field[F], g *generator.Generator, input []byte, o generator.Options,
) ([]field.Element, generator.Method, error) {
	// A prover reuses its wires, so Calculate must not count on zeros.
	wires := sliceOf(f, g.Wires())
	for i := range wires {
		f.Neg(&wires[i], &f.One)
	}
	method, err := generator.Calculate(ctx, g, input, wires, o)
	if err != nil {
		return nil, method, err
	}
	integers, modulus := make([]field.Element, len(wires)), field.FromBig(f.Modulus)
	for i := range wires {
		if !(*field.Element)(curve.Limbs(&wires[i])).Less(&modulus) {
			return nil, method, fmt.Errorf("%w: number %d", errUnreduced, i)
		}
		integers[i] = field.Element(f.Integer(&wires[i], &wires[i]))
	}
	return integers, method, nil
}

func sliceOf[F comparable](_ *curve.Field[F], n int) []F { return make([]F, n) }

// wiresOf reads a .wtns file.
func wiresOf(file []byte) (wires []field.Element) {
	const header, elementSize = 76, 32
	for element := range slices.Chunk(file[header:], elementSize) {
		wires = append(wires, field.FromBytes(element))
	}
	return wires
}

// requireSameWires reports only the first difference.
func requireSameWires(t testing.TB, want, got []field.Element, about ...any) {
	t.Helper()
	require.Equal(t, len(want), len(got), "the number of wires")
	for i := range want {
		if want[i] != got[i] {
			t.Fatalf("wire %d is %v, and should be %v: %s", i, got[i].Big(), want[i].Big(), fmt.Sprint(about...))
		}
	}
}

// signals has the values of each input.
type signals map[string][]*big.Int

// encode writes an input.json, with strings that snarkjs too reads exactly.
func encode(t testing.TB, in signals) []byte {
	texts := map[string][]string{}
	for name, values := range in {
		for _, value := range values {
			texts[name] = append(texts[name], value.String())
		}
	}
	data, err := json.Marshal(texts)
	require.NoError(t, err)
	return data
}

// seeds yields a few, or the range such as 100-200 that $GNITRO_TEST_SEEDS names.
func seeds(t testing.TB, few uint64) iter.Seq[uint64] {
	first, end := uint64(0), few
	if from, to, ok := strings.Cut(os.Getenv("GNITRO_TEST_SEEDS"), "-"); ok {
		var err error
		first, err = strconv.ParseUint(from, 10, 64)
		require.NoError(t, err)
		end, err = strconv.ParseUint(to, 10, 64)
		require.NoError(t, err)
	}
	return func(yield func(uint64) bool) {
		for seed := first; seed < end; seed++ {
			if !yield(seed) {
				return
			}
		}
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// edgeValues are where an operator, or a representation of values, changes its behaviour.
func edgeValues(f *field.Field) (values []*big.Int) {
	p := f.Modulus.Big()
	add := func(x *big.Int, deltas ...int64) {
		for _, delta := range deltas {
			sum := new(big.Int).Add(x, big.NewInt(delta))
			values = append(values, sum.Mod(sum, p))
		}
	}
	add(new(big.Int), 0, 1, 2, 3, 7, 31, 32, 63, 64, 65, 128, 253, 254, 255, 256, -1, -2, -3, -32, -64, -253, -254, -255)
	for _, bits := range []uint{30, 31, 32, 62, 63, 64, 128} {
		power := new(big.Int).Lsh(big.NewInt(1), bits)
		add(power, -1, 0)
		add(new(big.Int).Neg(power), -1, 0)
	}
	add(new(big.Int).Lsh(big.NewInt(1), 192), 1)
	add(new(big.Int).Lsh(big.NewInt(1), uint(f.Bits-1)), -1, 0)
	add(new(big.Int).Rsh(p, 1), 0, 1)
	add(new(big.Int).Div(p, big.NewInt(7)), 0)
	return values
}
