package solver

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"
)

// weightedSums has running sums whose weights all differ, so that each row derives new constants.
func weightedSums(t *testing.T, sums int) *Solver[element] {
	rng := rand.New(rand.NewPCG(3, 4))
	return compiled(t, gadget(func(api frontend.API, in variables) error {
		x := in[0]
		for range sums {
			sum := frontend.Variable(0)
			for range 30 {
				x = api.Mul(api.Add(sum, api.Mul(x, new(big.Int).SetUint64(rng.Uint64()))), x)
				sum = api.Add(sum, api.Mul(x, new(big.Int).SetUint64(rng.Uint64())))
			}
		}
		return nil
	}).compile(t, 1), Config{})
}

func TestACacheGrowsNoFasterThanItsCircuit(t *testing.T) {
	const growth = 8
	small, large := weightedSums(t, 50), weightedSums(t, 50*growth)
	before, after := small.Cache(), large.Cache()
	t.Logf("%d constants for %d rows, and %d for %d", len(before.Constants), small.Rows, len(after.Constants), large.Rows)
	require.Greater(t, len(before.Constants), small.Rows/2)
	require.Less(t, len(after.Constants), (growth+1)*len(before.Constants))
	require.Less(t, len(after.Words), (growth+1)*len(before.Words))
	require.True(t, agree(t, must(FromCache(large.System, after, Config{})), assign(t, 3)))
}
