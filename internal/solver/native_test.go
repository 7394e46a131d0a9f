package solver

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/conformance"
	_ "github.com/gnitro/gnitro/stdhints"
)

func registered(t *testing.T, name string) gnarksolver.Hint {
	t.Helper()
	hints := gnarksolver.GetRegisteredHints()
	i := slices.IndexFunc(hints, func(h gnarksolver.Hint) bool { return gnarksolver.GetHintName(h) == name })
	require.GreaterOrEqual(t, i, 0, "%s is not registered", name)
	return hints[i]
}

// differ makes one call of a hint in both ways. It reports whether the native one took the call,
// and requires gnark's outputs where it did.
func differ(t *testing.T, name string, outputs int, inputs ...*big.Int) bool {
	return differOn(t, curve.BN254.Fr, name, outputs, inputs...)
}

func differOn[F comparable](t *testing.T, f *curve.Field[F], name string, outputs int, inputs ...*big.Int) (taken bool) {
	t.Helper()
	hint := registered(t, name)
	s := compiledOn[F](t, gadget(func(api frontend.API, in variables) error {
		_, err := api.NewHint(hint, outputs, in...)
		return err
	}).compileOn(t, f.Modulus, len(inputs)), Config{})

	// The stand-in is bound as if it were gnark's own, so it is called only where the native gives up.
	taken = true
	r := newRun(s.program, s.trust)
	r.toCompare[0].Store(0)
	r.bound[0] = boundHint[F]{
		hintUse: &r.hints[0], isStandard: true,
		function: func(*big.Int, []*big.Int, []*big.Int) error { taken = false; return nil },
	}
	wires := slices.Repeat([]F{f.One}, s.Wires)
	copies, want := make([]*big.Int, len(inputs)), make([]*big.Int, outputs)
	for i, input := range inputs {
		f.SetBigInt(&wires[1+i], input)
		copies[i] = new(big.Int).Set(input)
	}
	require.NoError(t, r.execute(t.Context(), wires, Callbacks[F]{}, 2, 0, len(r.tasks)).err)
	if !taken {
		return false
	}
	for i := range want {
		want[i] = new(big.Int)
	}
	require.NoError(t, hint(f.Modulus, copies, want), "%s of %v", name, inputs)
	for i, got := range wires[1+len(inputs):] {
		require.Equal(t, want[i].String(), f.BigInt(&got, new(big.Int)).String(), "output %d of %s of %v", i, name, inputs)
	}
	return true
}

func integer(k int) *big.Int { return big.NewInt(int64(k)) }

func TestNativeHintsAgreeWithGnarks(t *testing.T) {
	testNativeHints(t, curve.BN254.Fr)
	testNativeHints(t, curve.BW6761.Fr)
}

func testNativeHints[F comparable](t *testing.T, f *curve.Field[F]) {
	differ := func(t *testing.T, name string, outputs int, inputs ...*big.Int) bool {
		return differOn(t, f, name, outputs, inputs...)
	}
	bits := f.Modulus.BitLen() + 46
	rng := rand.New(rand.NewPCG(9, 9))
	values := conformance.EdgeValues(f.Modulus, rng)
	for range 60 {
		values = append(values, new(big.Int).SetUint64(rng.Uint64()>>rng.IntN(64)))
	}
	const uints = std + "math/uints."
	for _, v := range values {
		require.True(t, differ(t, invZeroHint, 1, v))
		require.True(t, differ(t, nBitsHint, 1+rng.IntN(bits), v))
		for _, width := range []int{1 + rng.IntN(20), 63, 64, 65, 1 + rng.IntN(bits)} {
			size := 1 + rng.IntN(bits)
			require.True(t, differ(t, decomposeHint, (size+width-1)/width, integer(size), integer(width), v))
			require.True(t, differ(t, partitionHint, 2, integer(width-1), v))
		}
		count := 1 + rng.IntN(10)
		require.Equal(t, v.IsUint64(), differ(t, uints+"toBytes", count, integer(count), v))
		other := values[len(values)-1-rng.IntN(70)]
		for _, name := range []string{"xorHint", "andHint", "orHint"} {
			require.Equal(t, v.IsUint64() && other.IsUint64(), differ(t, uints+name, 1, v, other))
		}
	}

	one, huge := integer(1), new(big.Int).Lsh(integer(1), 70)
	require.False(t, differ(t, decomposeHint, 3, integer(16), integer(8), one))
	require.False(t, differ(t, decomposeHint, 1, one, integer(0), one))
	require.False(t, differ(t, decomposeHint, 1, huge, huge, one))
	require.False(t, differ(t, partitionHint, 2, huge, one))
	require.False(t, differ(t, uints+"toBytes", 2, one, one))
	for _, name := range []string{invZeroHint, nBitsHint, decomposeHint, partitionHint, uints + "toBytes", uints + "xorHint"} {
		require.False(t, differ(t, name, 1, one, one, one, one), name)
	}
}

func TestNativeCountAgreesWithGnarks(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	// A table's last column is its row's number, shifted by 0, 1 or 2 times so many bits. With no shift the
	// rows have a slot each, with 20 they are words that share their low bits, and with 100 they are no words.
	for _, shape := range []struct{ rows, width, queries, shift int }{
		{1, 1, 1, 0}, {300, 1, 20000, 0}, {256, 1, 500, 0}, {300, 1, 5000, 20}, {300, 1, 20000, 100}, {70, 3, 9000, 0}, {70, 3, 900, 100}, {5, 300, 40, 100},
	} {
		inputs := []*big.Int{integer(shape.rows), integer(shape.width)}
		for row := range shape.rows {
			inputs = append(inputs, slices.Repeat([]*big.Int{integer(row % 2)}, shape.width-1)...)
			inputs = append(inputs, new(big.Int).Lsh(integer(row), uint(row%3*shape.shift)))
		}
		for range shape.queries {
			inputs = append(inputs, inputs[2+rng.IntN(1+rng.IntN(shape.rows))*shape.width:][:shape.width]...)
		}
		require.True(t, differ(t, countHint, shape.rows, inputs...))
		require.False(t, differ(t, countHint, shape.rows+1, inputs...))
		for _, absent := range []*big.Int{integer(1 << 60), integer(shape.rows), new(big.Int).Lsh(integer(1), 90)} {
			inputs[len(inputs)-1] = absent
			require.False(t, differ(t, countHint, shape.rows, inputs...), "the query %v is absent", absent)
		}
	}
	one, two := integer(1), integer(2)
	require.False(t, differ(t, countHint, 2, two, one, one, one, one), "a row repeats")
	require.False(t, differ(t, countHint, 1, one, one, one), "there is no query")
	require.False(t, differ(t, countHint, 1, one, two, one, one, one), "a query is cut short")
	require.False(t, differ(t, countHint, 1, one, integer(0), one), "rows are empty")
}

func TestNativeRatioAgreesWithGnarks(t *testing.T) {
	if gnark.Version.Minor < 16 {
		t.Skip("this gnark has no such hints")
	}
	rng := rand.New(rand.NewPCG(6, 6))
	ratioHints := []string{
		std + "algebra/emulated/sw_emulated.rationalReconstructExt",
		std + "algebra/emulated/sw_bn254.rationalReconstructExtG2",
		std + "algebra/emulated/sw_bls12381.rationalReconstructExtG2",
		std + "algebra/emulated/sw_bw6761.rationalReconstructExtG2",
	}
	for i, id := range []ecc.ID{ecc.SECP256K1, ecc.BN254, ecc.BLS12_381, ecc.BW6_761} {
		r := id.ScalarField()
		count := (r.BitLen() + 63) / 64
		limbs := func(x *big.Int) (limbs []*big.Int) {
			for j := range count {
				limbs = append(limbs, new(big.Int).SetUint64(new(big.Int).Rsh(x, uint(64*j)).Uint64()))
			}
			return limbs
		}
		header := slices.Concat([]*big.Int{integer(0), integer(4), integer(2), integer(4), integer(0), integer(0), integer(count), integer(64)}, limbs(r))
		lambda := append([]*big.Int{integer(count)}, limbs(new(big.Int).Exp(integer(11), new(big.Int).Div(r, integer(3)), r))...)
		random := limbs(new(big.Int).Exp(integer(rng.Int()), integer(9), r))
		overflowing := append([]*big.Int{new(big.Int).Lsh(integer(rng.Int()), 90)}, random...)
		for _, scalar := range [][]*big.Int{nil, {integer(1)}, limbs(r), random, overflowing} {
			inputs := slices.Concat(header, []*big.Int{integer(len(scalar))}, scalar, lambda)
			require.True(t, differ(t, ratioHints[i], 4+4*count, inputs...))
			require.False(t, differ(t, ratioHints[i], 3+4*count, inputs...))
			require.False(t, differ(t, ratioHints[i], 4+4*count, inputs[:len(inputs)-1]...))
			require.False(t, differ(t, ratioHints[i], 4+4*count, inputs[1:]...))
			require.False(t, differ(t, ratioHints[i], 4+4*count, append(inputs, integer(0))...))
		}
	}
}

func TestOverridesBeatNativeHints(t *testing.T) {
	s := compiled(t, gadget(func(api frontend.API, in variables) error { gadgets["ranges"](api, in); api.IsZero(in[0]); return nil }).compile(t, 8), Config{})
	w := assign(t, 1, 2, 3, 4, 5, 6, 7, 8)
	for _, name := range []string{decomposeHint, countHint, invZeroHint} {
		hint := registered(t, name)
		override := func(f gnarksolver.Hint) gnarksolver.Option {
			return gnarksolver.OverrideHint(gnarksolver.GetHintID(hint), f)
		}
		require.True(t, agree(t, s, w, override(func(q *big.Int, in, out []*big.Int) error { return hint(q, in, out) })))
		require.False(t, agree(t, s, w, override(scramble)))
	}
}
