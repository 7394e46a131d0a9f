package solver

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/stretchr/testify/require"
)

// scramble is a user's hint that takes liberties: it changes its inputs, replaces its outputs, and
// returns numbers outside the field.
func scramble(modulus *big.Int, inputs, outputs []*big.Int) error {
	sum := new(big.Int)
	for _, input := range inputs {
		sum.Add(sum.Lsh(sum, 1), input.Mul(input, input))
	}
	for i := range outputs {
		outputs[i] = new(big.Int).Sub(big.NewInt(int64(i)), sum)
	}
	outputs[0].Add(outputs[0], modulus)
	return nil
}

func refuseSeven(_ *big.Int, inputs, _ []*big.Int) error {
	if inputs[0].Cmp(big.NewInt(7)) == 0 {
		return errors.New("seven")
	}
	return nil
}

var userHints = gnarksolver.WithHints(scramble, refuseSeven)

// builder makes random circuits. They hold where the first four inputs are below 4.
type builder struct {
	frontend.API
	*rand.Rand
	guards, values []frontend.Variable
	table          logderivlookup.Table
	entries        int
}

func (b *builder) constant() frontend.Variable {
	if b.IntN(3) > 0 {
		return b.IntN(13) - 6
	}
	return new(big.Int).Exp(big.NewInt(b.Int64()), big.NewInt(9), fr.Modulus())
}

// pick favours recent values, which makes chains.
func (b *builder) pick() frontend.Variable {
	if b.IntN(3) > 0 {
		return b.values[len(b.values)-1-b.IntN(min(len(b.values), 6))]
	}
	return b.values[b.IntN(len(b.values))]
}

// fresh is a wire of its own, and so never a constant that the frontend would fold or refuse.
func (b *builder) fresh() frontend.Variable { return b.hint(scramble, 1, b.pick())[0] }

func (b *builder) picks(n int) []frontend.Variable {
	values := make([]frontend.Variable, n)
	for i := range values {
		values[i] = b.Add(b.Mul(b.pick(), b.constant()), b.constant())
	}
	return values
}

func (b *builder) hint(f gnarksolver.Hint, outputs int, inputs ...frontend.Variable) []frontend.Variable {
	results, err := b.NewHint(f, outputs, inputs...)
	if err != nil {
		panic(err)
	}
	return results
}

// partialRounds mixes a state linearly and squares only its first element, as Poseidon does.
func (b *builder) partialRounds() []frontend.Variable {
	state := b.picks(1 + b.IntN(5))
	matrix := make([]frontend.Variable, len(state)*len(state))
	for i := range matrix {
		matrix[i] = b.constant()
	}
	for range 5 + b.IntN(30) {
		state[0] = b.Mul(b.Add(state[0], b.constant()), state[0])
		mixed := slices.Repeat([]frontend.Variable{0}, len(state))
		for i, k := range matrix {
			mixed[i/len(state)] = b.Add(mixed[i/len(state)], b.Mul(k, state[i%len(state)]))
		}
		state = mixed
	}
	return state
}

// runningSum multiplies a long sum, with a new constant and a new last term each time, as MiMC does.
func (b *builder) runningSum() []frontend.Variable {
	sum, last := b.pick(), b.pick()
	for range 10 + b.IntN(40) {
		last = b.Mul(b.Add(sum, b.Mul(last, b.constant()), b.constant()), b.fresh())
		if b.IntN(3) > 0 {
			sum = b.Add(sum, b.Mul(last, b.constant()))
		}
	}
	return []frontend.Variable{last}
}

func (b *builder) step() []frontend.Variable {
	guard := b.guards[b.IntN(len(b.guards))]
	switch choice := b.IntN(400); {
	case choice < 120:
		return []frontend.Variable{b.Mul(b.pick(), b.pick())}
	case choice < 220:
		return []frontend.Variable{b.Add(b.pick(), b.constant(), b.picks(b.IntN(4))...)}
	case choice < 250:
		return []frontend.Variable{b.IsZero(b.Sub(b.pick(), b.pick())), b.IsZero(guard)}
	case choice < 280:
		return []frontend.Variable{b.Div(b.pick(), b.Sub(guard, 5)), b.DivUnchecked(b.Mul(guard, b.fresh()), guard)}
	case choice < 300:
		return b.hint(scramble, 1+b.IntN(3), b.picks(b.IntN(5))...)
	case choice < 320:
		return []frontend.Variable{b.Select(b.IsZero(guard), b.pick(), b.pick())}
	case choice < 350:
		b.table.Insert(b.pick())
		b.entries++
		return b.table.Lookup(b.IntN(b.entries), b.Add(guard, b.IntN(b.entries-3)))
	case choice < 356:
		return b.runningSum()
	case choice < 365:
		return b.partialRounds()
	case choice < 375:
		values := slices.Repeat([]frontend.Variable{b.Add(guard, 1), b.Sub(guard, 9)}, 1+b.IntN(150))
		if since15, ok := b.API.(frontend.BatchInverter); ok {
			return since15.BatchInvert(values)
		}
		return []frontend.Variable{b.Inverse(values[0]), b.Inverse(values[1])}
	case choice < 385:
		return b.ToBinary(b.Add(guard, 4), 3+b.IntN(2))
	case choice < 390:
		rangecheck.New(b.API).Check(guard, 2+b.IntN(20))
	case choice < 395:
		b.hint(refuseSeven, 1, guard)
	case choice < 399:
		b.AssertIsDifferent(guard, 6)
	default:
		return b.hint(scramble, 2, slices.Repeat(b.picks(3), wideInputs/2)...)
	}
	return nil
}

func TestRandomCircuits(t *testing.T) {
	var bad, parallelSystems int
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			s := compiled(t, gadget(func(api frontend.API, in []frontend.Variable) error {
				b := &builder{API: api, Rand: rng, guards: in[:4], values: slices.Clone(in), table: logderivlookup.New(api)}
				for ; b.entries < 4; b.entries++ {
					b.table.Insert(b.pick())
				}
				b.table.Lookup(0)
				for range 10 << (seed % 8) {
					b.values = append(b.values, b.step()...)
				}
				return nil
			}).compile(t, 8), Config{MinTail: int(seed % 3 * 100)})
			if len(s.program.tasks) > 20 {
				parallelSystems++
			}
			for trial := range 6 {
				inputs := []frontend.Variable{0, rng.IntN(4), rng.IntN(4), rng.IntN(4), 0, -1, rng.Uint64(), rng.Uint64()}
				if trial < 2 {
					require.True(t, agree(t, s, assign(t, inputs...), userHints))
					continue
				}
				inputs[rng.IntN(4)] = []int{5, 6, 7, 9, -1, 1 << 40}[rng.IntN(6)]
				if !agree(t, s, assign(t, inputs...), userHints) {
					bad++
				}
			}
		})
	}
	require.Greater(t, bad, 80)
	require.Greater(t, parallelSystems, 10)
}

// gnark's frontend gives an unknown wire the coefficient 1 and a side of its own. Other frontends need not.
func TestRandomRows(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		system := cs.NewR1CS(0)
		blueprint := system.AddBlueprint(&constraint.BlueprintGenericR1C{})
		system.AddPublicVariable("1")
		wires := system.AddSecretVariable("x") + 1
		term := func(k, wire int) constraint.Term { return system.MakeTerm(system.FromInterface(k), wire) }
		for range 2000 {
			var row [3]constraint.LinearExpression
			for side := range row {
				for range rng.IntN(9) {
					row[side] = append(row[side], term(rng.IntN(15)-7, wires-1-rng.IntN(min(wires, 1+rng.IntN(50)))))
				}
			}
			side := rng.IntN(3)
			if side < 2 && (seed%4 > 0 || rng.IntN(100) > 0) {
				row[1-side] = append(row[1-side], term(1+rng.IntN(1<<30), 0)) // Mostly keep the divisor off 0.
			}
			unknown := term([]int{1, -1, 2, -3, 1000}[rng.IntN(5)], system.AddInternalVariable())
			row[side] = slices.Insert(row[side], rng.IntN(len(row[side])+1), unknown)
			system.AddR1C(constraint.R1C{L: row[0], R: row[1], O: row[2]}, blueprint)
			wires++
		}
		good := agree(t, compiled(t, system, Config{}), assign(t, rng.Uint64()))
		require.True(t, good || seed%4 == 0, "seed %d", seed)
	}
}
