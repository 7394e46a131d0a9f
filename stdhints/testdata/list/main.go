// List prints the names of the hints that package stdhints alone registers.
package main

import (
	"fmt"

	"github.com/consensys/gnark/constraint/solver"

	_ "github.com/gnitro/gnitro/stdhints"
)

func main() {
	for _, hint := range solver.GetRegisteredHints() {
		fmt.Println(solver.GetHintName(hint))
	}
}
