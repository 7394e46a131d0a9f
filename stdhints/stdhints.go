// Package stdhints registers the hints of gnark's standard library. Import it for its effect in a
// program that proves circuits from files, and so links none of their gadgets. Importing gnark/std would
// register each a second time, and print a line to stdout for every one before main starts.
package stdhints

import (
	"hash/fnv"

	"github.com/consensys/gnark/constraint/solver"
	// Each of these registers its hints, and those of the packages that it imports. All are in every supported gnark.
	_ "github.com/consensys/gnark/std/algebra/emulated/fields_bls12381"
	_ "github.com/consensys/gnark/std/algebra/emulated/fields_bn254"
	_ "github.com/consensys/gnark/std/algebra/emulated/fields_bw6761"
	_ "github.com/consensys/gnark/std/algebra/emulated/sw_bls12381"
	_ "github.com/consensys/gnark/std/algebra/emulated/sw_bw6761"
	_ "github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	_ "github.com/consensys/gnark/std/algebra/native/fields_bls12377"
	_ "github.com/consensys/gnark/std/algebra/native/sw_bls12377"
	_ "github.com/consensys/gnark/std/algebra/native/twistededwards"
	_ "github.com/consensys/gnark/std/evmprecompiles"
	_ "github.com/consensys/gnark/std/hash/sha3"
	_ "github.com/consensys/gnark/std/math/bits"
	_ "github.com/consensys/gnark/std/math/bitslice"
	_ "github.com/consensys/gnark/std/math/cmp"
	_ "github.com/consensys/gnark/std/math/emulated"
	_ "github.com/consensys/gnark/std/math/uints"
	_ "github.com/consensys/gnark/std/rangecheck"
	_ "github.com/consensys/gnark/std/selector"

	"github.com/gnitro/gnitro/internal/increment"
)

// init registers our own versions of the hints whose packages an older gnark lacks. Where the program imports
// such a package too, gnark's hint is there already: Go initialises packages in the order of their paths.
func init() {
	for name, hint := range increment.Hints {
		hash := fnv.New32a()
		hash.Write([]byte(name))
		if id := solver.HintID(hash.Sum32()); solver.GetRegisteredHint(id) == nil {
			solver.RegisterNamedHint(hint, id)
		}
	}
}
