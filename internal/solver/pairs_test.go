package solver

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// byteCircuit is a long chain of the hints that opPair runs. A few operations of every other kind read its wires.
func byteCircuit(t *testing.T, seed uint64) gadget {
	bitwise, partition := []gnarksolver.Hint{registered(t, xorHint), registered(t, andHint), registered(t, orHint)}, registered(t, partitionHint)
	return func(api frontend.API, in variables) error {
		rng, values := rand.New(rand.NewPCG(seed, 5)), slices.Clone(in)
		pick := func() frontend.Variable { return values[len(values)-1-rng.IntN(min(len(values), 8))] }
		for range 40_000 {
			values = append(values, must(api.NewHint(bitwise[rng.IntN(3)*(rng.IntN(4)/3)], 1, pick(), in[rng.IntN(len(in))]))...)
			if rng.IntN(6) == 0 {
				parts := must(api.NewHint(partition, 2, 3, pick()))
				values = append(values, api.Add(parts[0], api.Mul(parts[1], 32)))
			}
		}
		early := func() frontend.Variable { return values[rng.IntN(len(values))] }
		wide := new(big.Int).Lsh(big.NewInt(3), 200)
		for range 3 {
			api.Mul(api.Mul(early(), wide), early())
			api.Mul(api.Add(early(), in[0]), early())
			api.IsZero(early())
			must(api.NewHint(scramble, 1, api.Add(api.Mul(early(), wide), early()), early()))
			table := logderivlookup.New(api)
			table.Insert(api.Mul(early(), wide))
			table.Lookup(0)
		}
		return nil
	}
}

func TestElementsOfBytesAreWrittenBeforeTheyAreRead(t *testing.T) {
	for seed := range uint64(4) {
		s := compiled(t, byteCircuit(t, seed).compile(t, 4), anyTail)
		deferred := 0
		for id := range s.program.tasks {
			if task := &s.program.tasks[id]; task.code[0] == opElements {
				task.rank = 0 // One core then runs it as late as the needs of others allow.
				deferred++
			}
		}
		require.Greater(t, deferred, 2)
		cached := must(FromCache(s.System, s.Cache(), Config{}))
		for _, inputs := range []variables{{1, 77, 200, 255}, {3, 250, 19, 100}, {5, 1023, 1024, 9}, {-1, 1 << 40, 2, 1 << 62}} {
			require.True(t, agree(t, s, assign(t, inputs...), userHints, gnarksolver.WithNbTasks(1)))
			require.True(t, agree(t, cached, assign(t, inputs...), userHints))
		}

		var want []element
		for range 2 {
			wires, reports := make([]element, s.Wires), 0
			require.NoError(t, s.Solve(t.Context(), wires, assign(t, 1, 77, 200, 255), Callbacks[element]{
				Commit: func(int, []element, func([]element)) (element, error) { return fr.One(), nil },
				Solved: func(count int) {
					reports++
					assert.True(t, want == nil || slices.Equal(want[:count], wires[:count]))
				},
			}, append(fixedMask(s), userHints)...))
			require.Positive(t, reports)
			want = wires
		}
	}
}
