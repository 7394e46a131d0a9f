// Package oldhints has hints of gnark v0.14 and v0.15 that later versions lack, or have in another layout. With them, one
// program proves the circuits of all those versions. The outputs are those of gnark's own.
package oldhints

import (
	"slices"
	"strings"

	"github.com/consensys/gnark/constraint/solver"
)

const std = "github.com/consensys/gnark/std/"

// All has the hints by gnark's names for them. Each returns circuit.ErrOtherLayout for a call that it cannot read.
var All = map[string]solver.Hint{
	std + "math/emulated.polyMvHint":                       evaluate,
	std + "algebra/emulated/sw_emulated.halfGCD":           fraction,
	std + "algebra/emulated/sw_emulated.halfGCDEisenstein": eisensteinFraction,
	std + "algebra/native/twistededwards.halfGCD":          edwardsFraction,
	std + "algebra/native/twistededwards.scalarMulHint":    edwardsMultiple,
}

// unchangedPackages have only hints that mean the same from v0.14 to v0.16, or are in All.
var unchangedPackages = []string{
	"algebra/emulated/sw_emulated", "conversion", "evmprecompiles", "hash/sha3", "internal/logderivarg", "math/bits",
	"math/bitslice", "math/cmp", "math/emulated", "math/uints", "rangecheck", "selector",
}

// MayHaveChanged reports whether one of gnark's hints could fail on a good witness of a circuit from v0.14 or v0.15.
func MayHaveChanged(name string) bool {
	rest, isStd := strings.CutPrefix(name, std)
	from, _, _ := strings.Cut(rest, ".")
	return isStd && All[name] == nil && !slices.Contains(unchangedPackages, from)
}
