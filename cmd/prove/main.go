// Prove makes and checks Groth16 proofs of gnark circuits. Build it with -tags cuda for the GPU.
package main

import "github.com/gnitro/gnitro/cli"

func main() { cli.Main() }
