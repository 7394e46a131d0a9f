package solver

import (
	"fmt"
	"math/big"
	"slices"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// layout is a way to call one of gnark's hints whose inputs start with sizes: widths in bits, and numbers of limbs or
// terms. They allocate by those without checking them, so one wrong coefficient in a circuit could exhaust the
// memory, which cannot be recovered from.
type layout struct {
	sizes int
	// inputs and outputs are a small call, which tells whether the linked gnark has this layout.
	inputs, outputs []int64
}

// The emulated examples are modulo 7, in one limb of 8 bits.
var layouts = map[string][]layout{
	decomposeHint:                        {{2, []int64{16, 8, 0x1234}, []int64{0x34, 0x12}}},
	partitionHint:                        {{1, []int64{4, 0x5a}, []int64{0x5, 0xa}}},
	std + "math/emulated.mulHint":        {{4, []int64{8, 1, 1, 1, 7, 5, 6}, []int64{4, 2}}},
	std + "math/emulated.subPaddingHint": {{4, []int64{1, 8, 0, 1, 7}, []int64{259}}},
	std + "math/emulated.InverseHint":    {{2, []int64{8, 1, 7, 3}, []int64{5}}},
	std + "math/emulated.DivHint":        {{4, []int64{8, 1, 1, 1, 7, 6, 3}, []int64{2}}},
	std + "math/emulated.polyMvHint": {
		{6, []int64{8, 1, 1, 1, 1, 1, 0, 0, 1, 1, 7, 1, 30}, []int64{4, 2, 0}}, // v0.16
		{6, []int64{8, 1, 1, 1, 1, 0, 0, 1, 1, 7, 1, 30}, []int64{4, 2, 0}},    // v0.15
		{6, []int64{8, 1, 1, 1, 1, 0, 1, 1, 7, 1, 30}, []int64{4, 2}},          // v0.14
	},
}

// leadingSizes is 0 where the registered function has no known layout, since a fork may put any value first.
func leadingSizes(s *circuit.Summary, id gnarksolver.HintID) int {
	hint := gnarksolver.GetRegisteredHint(id)
	for _, l := range layouts[s.Hints[id]] {
		if hint == nil || l.fits(hint, s.Curve.ID.ScalarField()) {
			return l.sizes
		}
	}
	return 0
}

func (l layout) fits(hint gnarksolver.Hint, modulus *big.Int) bool {
	var values []*big.Int
	for _, value := range slices.Concat(l.inputs, make([]int64, len(l.outputs))) {
		values = append(values, big.NewInt(value))
	}
	inputs, outputs := slices.Clip(values[:len(l.inputs)]), values[len(l.inputs):]
	return guard.Isolate(func() error { return hint(modulus, inputs, outputs) }) == nil &&
		slices.EqualFunc(outputs, l.outputs, func(got *big.Int, want int64) bool { return got != nil && got.Cmp(big.NewInt(want)) == 0 })
}

// maxSizeBits allows sizes of a million, where the widest emulated field has 4,096 bits.
const maxSizeBits = 20

// checkSizes checks the first count inputs of a call. Like the hints, it reads the low 64 bits of each.
func checkSizes(name string, count int, inputs []*big.Int) error {
	for i, size := range inputs[:min(count, len(inputs))] {
		if size.Uint64() >= 1<<maxSizeBits {
			return fmt.Errorf("%w: input %d of hint %s is a size, and is not below 2^%d", circuit.ErrMalformed, i, name, maxSizeBits)
		}
	}
	return nil
}
