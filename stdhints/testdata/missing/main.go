// Missing prints those of the hint IDs in its arguments that package stdhints alone does not register, then "done".
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/consensys/gnark/constraint/solver"

	_ "github.com/gnitro/gnitro/stdhints"
)

func main() {
	for _, argument := range os.Args[1:] {
		id, err := strconv.ParseUint(argument, 10, 32)
		if err != nil || solver.GetRegisteredHint(solver.HintID(id)) == nil {
			fmt.Println(argument)
		}
	}
	fmt.Println("done")
}
