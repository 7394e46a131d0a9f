package solver

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/conformance"
)

func TestSumsAtTheEdgesOfTheirReduction(t *testing.T) {
	testSums(t, curve.BN254.Fr)
	testSums(t, curve.BLS12381.Fr)
	testSums(t, curve.BLS12377.Fr)
	testSums(t, curve.BW6761.Fr)
}

// testSums works on limbs: a sum of Montgomery forms is that of the integers which they are.
func testSums[F comparable](t *testing.T, f *curve.Field[F]) {
	rng := rand.New(rand.NewPCG(8, 8))
	values := append([]*big.Int{new(big.Int).Sub(f.Modulus, integer(1))}, conformance.EdgeValues(f.Modulus, rng)...)
	m := newMachine(newRun(newProgram(&circuit.System[F]{Field: f}), nil))
	wires := make([]F, len(values)+1)
	for i, value := range values {
		require.True(t, setLimbs(&wires[i], value))
	}
	m.arrays[inWires>>indexBits] = wires

	// A last term brings the sum to the wanted remainder.
	check := func(pairs []uint32, sum, want *big.Int) {
		var got, expected F
		require.True(t, setLimbs(&wires[len(values)], sum.Mod(sum.Sub(want, sum), f.Modulus)) && setLimbs(&expected, want))
		m.sum(&got, append(pairs, plusOne, uint32(len(values))))
		require.Equal(t, expected, got)
	}
	for range 3000 {
		var pairs []uint32
		sum := new(big.Int)
		for range rng.IntN(8) {
			k, at := rng.Int64N(1+smallLimit>>rng.IntN(smallBits+1))*(rng.Int64N(2)*2-1), rng.IntN(len(values))
			pairs = append(pairs, uint32(k+smallLimit), uint32(at))
			sum.Add(sum, new(big.Int).Mul(big.NewInt(k), values[at]))
		}
		check(pairs, sum, []*big.Int{new(big.Int), values[0], values[rng.IntN(len(values))]}[rng.IntN(3)])
	}

	if f.Bytes() == len(fourLimbs{})*8 { // The largest sum that is reduced at once.
		const count = maxLazyTerms - 2
		pairs := make([]uint32, 2*count, 2*count+2)
		for i := range count {
			pairs[2*i] = 2 * smallLimit
		}
		for _, want := range []*big.Int{new(big.Int), values[0]} {
			check(pairs, new(big.Int).Mul(big.NewInt(count*smallLimit), values[0]), want)
		}
	}
}
