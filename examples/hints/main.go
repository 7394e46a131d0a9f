// Hints is the whole prove command, for circuits that call a hint of your own:
//
//	go build -tags cuda -o prove ./examples/hints
package main

import (
	"github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/examples/internal/cubic"
)

// A circuit knows a hint by its import path and name, so import the package that it was compiled with.
func main() {
	solver.RegisterHint(cubic.Square)
	cli.Main()
}
