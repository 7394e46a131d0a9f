package oldhints

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	tedwards "github.com/consensys/gnark-crypto/ecc/twistededwards"
	"github.com/consensys/gnark/constraint/solver"
	_ "github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	"github.com/consensys/gnark/std/algebra/native/twistededwards"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/guard"
)

func integers(values ...int64) (list []*big.Int) {
	for _, value := range values {
		list = append(list, big.NewInt(value))
	}
	return list
}

// call runs one of ours. Where gnark is old enough to have the hint, it requires the same of that.
func call(t *testing.T, native *big.Int, name string, inputs []*big.Int, count int) []*big.Int {
	t.Helper()
	run := func(hint solver.Hint) []*big.Int {
		outputs := integers(make([]int64, count)...)
		require.NoError(t, hint(native, inputs, outputs))
		return outputs
	}
	ours := run(All[std+name])
	if gnark.Version.Minor < 16 {
		all := solver.GetRegisteredHints()
		theirs := run(all[slices.IndexFunc(all, func(h solver.Hint) bool { return solver.GetHintName(h) == std+name })])
		require.True(t, slices.EqualFunc(ours, theirs, func(a, b *big.Int) bool { return a.Cmp(b) == 0 }), "%s of %v", name, inputs)
	}
	return ours
}

// callEmulated takes scalars of four limbs, and returns the outputs with their signs.
func callEmulated(t *testing.T, name string, s shape, order *big.Int, scalars ...*big.Int) (results []*big.Int) {
	t.Helper()
	const limbs, width = 4, 64
	split := func(x *big.Int) polynomial {
		p := polynomial(integers(make([]int64, limbs)...))
		require.True(t, p.setLimbs(x, width))
		return p
	}
	inputs := append(integers(0, int64(s.signs), int64(s.inputs), int64(s.outputs), 0, 0, limbs, width), split(order)...)
	for _, scalar := range scalars {
		inputs = slices.Concat(inputs, integers(limbs), split(scalar))
	}
	outputs := call(t, ecc.BN254.ScalarField(), name, inputs, s.signs+limbs*s.outputs)
	for i := range s.outputs {
		results = append(results, polynomial(outputs[s.signs+limbs*i:][:limbs]).value(width))
		if sign := i - s.outputs + s.signs; sign >= 0 && outputs[sign].Sign() != 0 {
			results[i].Neg(results[i])
		}
	}
	return results
}

func scalars(order *big.Int) []*big.Int {
	rng, list := rand.New(rand.NewPCG(1, 2)), append(integers(0, 1, 2), sub(order, big.NewInt(1)))
	for range 60 {
		list = append(list, new(big.Int).Exp(big.NewInt(rng.Int64()), big.NewInt(1+rng.Int64N(8)), order))
	}
	return list
}

func TestScalarsAreWrittenInShortNumbers(t *testing.T) {
	for _, on := range []ecc.ID{ecc.SECP256K1, ecc.BN254, ecc.BLS12_381} {
		order := on.ScalarField()
		lambda := big.NewInt(1)
		for base := int64(2); lambda.Cmp(big.NewInt(1)) == 0; base++ {
			lambda.Exp(big.NewInt(base), new(big.Int).Div(order, big.NewInt(3)), order)
		}
		// join is u + k·v.
		join := func(u, k, v *big.Int) *big.Int { x := mul(k, v); return x.Mod(x.Add(x, u), order) }
		short := func(bits int, values []*big.Int) []*big.Int {
			require.LessOrEqual(t, slices.MaxFunc(values, (*big.Int).CmpAbs).BitLen(), bits)
			return values
		}
		for _, s := range scalars(order) {
			parts := short(66, callEmulated(t, "algebra/emulated/sw_emulated.halfGCDEisenstein", shape{2, 4, 4}, order, s, lambda))
			v := join(parts[2], lambda, parts[3])
			require.Zero(t, join(join(parts[0], lambda, parts[1]), s, v).Sign())
			require.NotZero(t, v.Sign())
			if s.Sign() != 0 {
				parts = short(129, callEmulated(t, "algebra/emulated/sw_emulated.halfGCD", shape{1, 2, 1}, order, s))
				require.Zero(t, join(parts[0], s, parts[1]).Sign())
				require.NotZero(t, parts[1].Sign())
			}
		}
	}
}

func TestEdwardsHints(t *testing.T) {
	const hints = "algebra/native/twistededwards."
	for _, id := range []tedwards.ID{tedwards.BN254, tedwards.BLS12_381, tedwards.BLS12_381_BANDERSNATCH, tedwards.BLS12_377, tedwards.BW6_761} {
		params, err := twistededwards.GetCurveParams(id)
		require.NoError(t, err)
		native, err := twistededwards.GetSnarkField(id)
		require.NoError(t, err)
		multiple := func(p []*big.Int, s *big.Int) []*big.Int {
			return call(t, native, hints+"scalarMulHint", []*big.Int{p[0], p[1], s, params.Order}, 2)
		}
		for _, s := range scalars(params.Order)[:12] {
			parts := call(t, native, hints+"halfGCD", []*big.Int{s, params.Order}, 4)
			u, v := parts[0], parts[1]
			if parts[2].Sign() != 0 {
				v.Neg(v)
			}
			require.Zero(t, sub(mul(parts[3], params.Order), mul(s, v)).Cmp(u))
			require.LessOrEqual(t, max(u.BitLen(), v.BitLen()), params.Order.BitLen()/2+1)
			if s.Sign() != 0 { // [u]P is [-v]([s]P), and is not P unless u is 1.
				got := multiple(params.Base[:], u)
				require.Equal(t, got, multiple(multiple(params.Base[:], s), v.Mod(v.Neg(v), params.Order)))
				require.Equal(t, u.BitLen() == 1, got[0].Cmp(params.Base[0]) == 0)
			}
		}
	}
	for _, name := range []string{"halfGCD", "scalarMulHint"} {
		require.ErrorIs(t, All[std+hints+name](nil, integers(1, 2, 3, 4, 5), integers(0, 0, 0, 0)), circuit.ErrOtherLayout)
	}
}

// Package emulated compares evaluate with its own hint, and that with gnark's, on random calls.
func FuzzEvaluate(f *testing.F) {
	f.Add([]byte{8, 1, 1, 1, 1, 0, 1, 1, 7, 1, 30}, uint8(2))
	f.Add([]byte{8, 2, 2, 1, 3, 3, 0, 1, 1, 2, 9, 5, 7, 3, 2, 30, 200}, uint8(9))
	f.Fuzz(func(t *testing.T, data []byte, count uint8) {
		var inputs []*big.Int
		for _, value := range data[:min(len(data), 64)] {
			inputs = append(inputs, big.NewInt(int64(value)))
		}
		outputs := integers(make([]int64, count)...)
		if evaluate(nil, inputs, outputs) != nil {
			return
		}
		e, _ := readEvaluation(inputs, outputs)
		sum, _ := e.sum()
		multiple := mul(e.quotient.value(e.width), e.modulus.value(e.width))
		if len(e.isNegative) > 0 && e.isNegative[0].Sign() != 0 {
			multiple.Neg(multiple)
		}
		if e.modulus.value(e.width).Sign() != 0 {
			require.Zero(t, sub(sum.value(e.width), multiple).Cmp(e.remainder.value(e.width)))
		}
	})
}

func FuzzScalars(f *testing.F) {
	f.Add([]byte{0, 1, 1, 2, 0, 0, 2, 8, 251, 200, 1, 77}, uint8(5))
	f.Add([]byte{0, 4, 2, 4, 0, 0, 1, 8, 241, 1, 77, 1, 15}, uint8(8))
	f.Fuzz(func(t *testing.T, data []byte, count uint8) {
		var inputs []*big.Int
		for _, value := range data {
			inputs = append(inputs, big.NewInt(int64(value)))
		}
		for _, hint := range []solver.Hint{fraction, eisensteinFraction} {
			// gnark-crypto divides by zero on some scalars, which the solver reports as the hint's failure.
			outputs := integers(make([]int64, count)...)
			if guard.Recover(func() error { return hint(nil, inputs, outputs) }) == nil {
				require.LessOrEqual(t, outputs[0].BitLen(), 1)
				require.False(t, slices.ContainsFunc(outputs, func(x *big.Int) bool { return x.Sign() < 0 }))
			}
		}
	})
}
