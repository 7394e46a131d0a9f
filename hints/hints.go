// Package hints gives your own hints a fast form, beside the one on big.Int that gnark needs.
//
// A fast form must write the outputs that its hint would, or return false, and the hint then runs in its
// place. So it can handle the usual inputs only, and leave the others and all errors to the hint. Its
// outputs start as zeros. It is called from many goroutines at once, and must not keep either slice.
//
// A form belongs to its hint's function: a function that overrides the hint runs as it is, and closures of
// one function literal count as one hint. The hint must still be registered with gnark, or passed in
// solver.WithHints. Forms are not used where gnark's solver runs, nor in a call with over 4,096 inputs.
//
// Every constraint is checked either way, so a wrong form can fail a proof, but cannot give an invalid one.
package hints

import (
	"fmt"
	"strings"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/solver"
)

// RegisterWords gives hint a form for the calls whose inputs are all below 2^64, on every curve. It
// replaces an earlier one, and nil removes it. Solves that have begun are not affected.
func RegisterWords(hint gnarksolver.Hint, form func(inputs, outputs []uint64) bool) {
	solver.RegisterForm(hint, form)
}

// RegisterElements gives hint a form on one curve's scalars, and fails unless F is gnark-crypto's fr.Element
// of a supported curve. The form runs where there is none on words, or that one does not take the call. It
// replaces an earlier one on F, and nil removes it.
func RegisterElements[F comparable](hint gnarksolver.Hint, form func(inputs, outputs []F) bool) error {
	for _, on := range curve.All {
		if _, err := curve.ScalarsOf[F](on); err == nil {
			solver.RegisterForm(hint, form)
			return nil
		}
	}
	return fmt.Errorf("%s is the scalar type of none of the curves %s", curve.TypeName[F](), strings.Join(curve.Names(), ", "))
}
