// Both imports package stdhints and the packages of gnark that it stands in for, and counts whose hints are registered.
package main

import (
	"fmt"
	"slices"

	"github.com/consensys/gnark/constraint/solver"
	onemulated "github.com/consensys/gnark/std/algebra/emulated/sw_emulated/maptocurve_increment"
	onbls12377 "github.com/consensys/gnark/std/algebra/native/sw_bls12377/maptocurve_increment"
	ongrumpkin "github.com/consensys/gnark/std/algebra/native/sw_grumpkin/maptocurve_increment"

	_ "github.com/gnitro/gnitro/stdhints"
)

func main() {
	hints, gnarks := slices.Concat(onemulated.GetHints(), onbls12377.GetHints(), ongrumpkin.GetHints()), 0
	for _, hint := range hints {
		if solver.GetHintName(solver.GetRegisteredHint(solver.GetHintID(hint))) == solver.GetHintName(hint) {
			gnarks++
		}
	}
	fmt.Printf("%d of %d hints are gnark's\n", gnarks, len(hints))
}
