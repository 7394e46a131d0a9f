package solver

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
)

// nearBound returns a number that is tiny, or within 2 of a power of two at which words change their
// behaviour, with either sign.
func nearBound(rng *rand.Rand) *big.Int {
	x := big.NewInt(rng.Int64N(5) - 2)
	if rng.IntN(3) > 0 {
		bounds := []uint{8, digitBits, 2 * digitBits, 30, 31, 32, gateValueBits, 61, 62, 63, 64, 65, 128}
		x.Add(x, new(big.Int).Lsh(big.NewInt(1), bounds[rng.IntN(len(bounds))]))
	}
	if rng.IntN(4) == 0 {
		x.Neg(x)
	}
	return x
}

// anyBound is a hint whose outputs are nearBound, as its inputs decide.
func anyBound(_ *big.Int, inputs, outputs []*big.Int) error {
	var seed uint64
	for _, input := range inputs {
		seed = seed*goldenRatio + input.Uint64() + uint64(input.BitLen())
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, output := range outputs {
		output.Set(nearBound(rng))
	}
	return nil
}

// wordCircuit has only wires that are predicted to be words, and no row that any of their values could break.
func wordCircuit(t *testing.T, seed uint64) gadget {
	nBits, partition := registered(t, nBitsHint), registered(t, partitionHint)
	xor := registered(t, xorHint)
	return func(api frontend.API, in variables) error {
		rng, values := rand.New(rand.NewPCG(seed, 2)), slices.Clone(in)
		pick := func() frontend.Variable { return values[len(values)-1-rng.IntN(min(len(values), 30))] }
		sum := func(terms int) frontend.Variable {
			sum := api.Add(pick(), nearBound(rng))
			for range rng.IntN(terms) {
				k := big.NewInt(rng.Int64N(19) - 9)
				if rng.IntN(5) == 0 {
					k = nearBound(rng)
				}
				sum = api.Add(sum, api.Mul(pick(), k))
			}
			return sum
		}
		gateSum := func() frontend.Variable {
			sum := frontend.Variable(rng.IntN(3))
			for range 1 + rng.IntN(gateWires) {
				sum = api.Add(sum, api.Mul(pick(), []int{1, -1, 2, -2, 127, 128, -128, -129}[rng.IntN(8)]))
			}
			return sum
		}
		number := func(digits variables) frontend.Variable {
			sum, place, width := frontend.Variable(0), nearBound(rng), uint(1+rng.IntN(3)*rng.IntN(9))
			for _, digit := range digits {
				sum, place = api.Add(sum, api.Mul(digit, place)), new(big.Int).Lsh(place, width)
			}
			return sum
		}
		running := frontend.Variable(0)
		for range 600 {
			width := 1 + rng.IntN(70)
			var next variables
			switch rng.IntN(12) {
			case 0:
				next = must(api.NewHint(anyBound, 3, sum(3), sum(20)))
			case 1:
				next = must(api.NewHint(nBits, width, sum(4)))[max(width-3, 0):]
			case 2:
				next = must(api.NewHint(partition, 2, width, sum(4)))
			case 3:
				next = must(api.NewHint(rangecheck.DecomposeHint, 3, 3*width, width, sum(2)))
			case 4:
				next = must(api.NewHint(xor, 1, pick(), sum(1)))
			case 5:
				next = variables{api.IsZero(sum(2))}
			case 6:
				running = api.Add(running, api.Mul(pick(), 1+rng.IntN(9)))
				next = variables{api.Mul(api.Add(api.Mul(running, 1+rng.IntN(2)), nearBound(rng)), pick())}
			case 7:
				next = must(api.NewHint(anyBound, 1, number(must(api.NewHint(nBits, width, pick())))))
			case 8, 9:
				next = variables{api.Mul(gateSum(), gateSum())}
			default:
				next = variables{api.Mul(sum(2), sum(2))}
			}
			values = append(values, next...)
		}
		return nil
	}
}

// operations counts those of each kind in a program.
func operations[F comparable](p *program[F]) map[uint32]int {
	counts := map[uint32]int{}
	for _, t := range p.tasks {
		for code := t.code; len(code) > 0; {
			op := code[0] & opMask
			counts[op]++
			length := map[uint32]uint32{
				opMul: 4, opMulSub: 5, opDivide: 5, opFlush: 1, opLookup: 7, opWordMul: 5, opWiden: 2, opNarrow: 2, opDigits: 5,
				opPair: pairLength, opElements: 3,
			}[op]
			switch op {
			case opLinear, opWordSum:
				length = 3 + 2*code[2]
			case opGate:
				length = gateLength
			case opHint, opWide:
				length = 6 + code[5]
			case opInverses:
				length = 4
				for range code[2] {
					length += 1 + 2*code[length]
				}
			}
			if length == 0 {
				panic("unknown operation")
			}
			code = code[length:]
		}
	}
	return counts
}

func TestWordsAtAndBeyondTheirRanges(t *testing.T) {
	testWords(t, curve.BN254.Fr, 12)
	testWords(t, curve.BLS12381.Fr, 2)
	testWords(t, curve.BLS12377.Fr, 2)
	testWords(t, curve.BW6761.Fr, 2)
}

func testWords[F comparable](t *testing.T, f *curve.Field[F], seeds uint64) {
	for seed := range seeds {
		t.Run(fmt.Sprint(f.Name, " seed ", seed), func(t *testing.T) {
			s := compiledOn[F](t, wordCircuit(t, seed).compileOn(t, f.Modulus, 8), Config{})
			for _, op := range []uint32{opWordSum, opWordMul, opWiden, opNarrow, opGate, opDigits, opPair, opElements} {
				require.Positive(t, operations(s.program)[op], "operation %d", op)
			}
			cached := must(FromCache(s.System, s.Cache(), Config{}))
			rng := rand.New(rand.NewPCG(seed, 3))
			for trial := range 8 {
				inputs := make(variables, 8)
				for i := range inputs {
					inputs[i] = nearBound(rng)
				}
				opts := []gnarksolver.Option{gnarksolver.WithHints(anyBound)}
				if trial%4 == 3 { // Then even bits can be anything.
					opts = append(opts, gnarksolver.OverrideHint(gnarksolver.GetHintID(registered(t, nBitsHint)), anyBound))
				}
				require.True(t, agree(t, []*Solver[F]{s, cached}[trial%2], assignOn(t, f.Modulus, inputs...), opts...))
			}
		})
	}
}

func TestShiftedInverses(t *testing.T) {
	if gnark.Version.Minor < 15 {
		t.Skip("this gnark has no batch inversion")
	}
	testShiftedInverses(t, curve.BN254.Fr)
	testShiftedInverses(t, curve.BW6761.Fr)
}

func testShiftedInverses[F comparable](t *testing.T, f *curve.Field[F]) {
	const count = inversesPerNode + minShifted + 31
	s := compiledOn[F](t, gadget(func(api frontend.API, in variables) error {
		challenge := api.Mul(api.DivUnchecked(in[0], in[1]), 1)
		words := must(api.NewHint(anyBound, count, in[2]))
		denominators := make(variables, count)
		for i, w := range words {
			denominators[i] = api.Sub(challenge, api.Mul(w, 1+i%3), api.Mul(in[3], i))
			if i%100 == 99 {
				denominators[i] = api.Add(api.Mul(challenge, 3), i)
			}
		}
		api.(frontend.BatchInverter).BatchInvert(denominators)
		return nil
	}).compileOn(t, f.Modulus, 4), Config{})
	require.Equal(t, 2, operations(s.program)[opInverses])

	power := func(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }
	top := 64 * (len(curve.Limbs(new(F))) - 1)
	// The lowest limb of these carries or borrows, or the sum passes the modulus or 0.
	for _, challenge := range []*big.Int{
		power(top), new(big.Int).Sub(power(top+1), integer(1)), new(big.Int).Rsh(f.Modulus, 1), power(100), integer(-5000), integer(5000),
	} {
		for _, step := range []int{0, -1 << 40} {
			require.True(t, agree(t, s, assignOn(t, f.Modulus, challenge, 1, 7, step), gnarksolver.WithHints(anyBound)), challenge)
		}
	}
	require.False(t, agree(t, s, assignOn(t, f.Modulus, 2, 1, 7, 0), gnarksolver.WithHints(anyBound)), "a denominator is 0")
}

// gnark's frontend leaves only the unknown in a row's third side, and never negates it. Other programs may do both.
func TestGatesWithEverySide(t *testing.T) {
	const bits, rows = 12, 3000
	rng, system := rand.New(rand.NewPCG(1, 4)), cs.NewR1CS(0)
	blueprint := system.AddBlueprint(&constraint.BlueprintGenericR1C{})
	system.AddPublicVariable("1")
	term := func(k, wire int) constraint.Term { return system.MakeTerm(system.FromInterface(k), wire) }
	nBits, x := registered(t, nBitsHint), constraint.LinearExpression{term(1, system.AddSecretVariable("x"))}
	wires := append(must(system.AddSolverHint(nBits, gnarksolver.GetHintID(nBits), []constraint.LinearExpression{x}, bits)), 0)
	for range rows {
		var row [3]constraint.LinearExpression
		for side := range row {
			for range rng.IntN(gateWires + 2) {
				row[side] = append(row[side], term([]int{0, 1, -1, 2, 127, 128, -128, -129}[rng.IntN(8)], wires[rng.IntN(len(wires))]))
			}
		}
		row[2] = append(row[2], term(1-2*rng.IntN(2), system.AddInternalVariable()))
		system.AddR1C(constraint.R1C{L: row[0], R: row[1], O: row[2]}, blueprint)
	}
	s := compiled(t, system, Config{})
	require.Greater(t, operations(s.program)[opGate], rows/10)
	for range 20 {
		w := assign(t, rng.Uint64())
		require.True(t, agree(t, s, w))
		require.True(t, agree(t, s, w, gnarksolver.OverrideHint(gnarksolver.GetHintID(nBits), anyBound)))
	}
}
