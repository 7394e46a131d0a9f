package solver

import (
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/internal/circuit"
)

// leadingSizes has, for some of gnark's hints, the number of sizes that their inputs start with: widths
// in bits, and numbers of limbs or terms. They allocate by those sizes without checking them, so one
// wrong coefficient in a circuit could exhaust the memory, which cannot be recovered from.
var leadingSizes = map[string]int{
	decomposeHint:                        2,
	std + "math/bitslice.partitionHint":  1,
	std + "math/emulated.mulHint":        4,
	std + "math/emulated.polyMvHint":     6,
	std + "math/emulated.subPaddingHint": 4,
	std + "math/emulated.InverseHint":    2,
	std + "math/emulated.DivHint":        4,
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
