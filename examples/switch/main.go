// Switch is a plain gnark program with one line changed:
//
//	go run -tags cuda ./examples/switch
package main

import (
	"fmt"
	"log"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/examples/internal/cubic"
	"github.com/gnitro/gnitro/prover"
)

func main() {
	ccs, witness, err := cubic.Build()
	check(err)
	pk, vk, err := groth16.Setup(ccs)
	check(err)

	proof, err := prover.Prove(ccs, pk, witness) // In place of groth16.Prove(ccs, pk, witness).
	check(err)

	public, err := witness.Public()
	check(err)
	check(groth16.Verify(proof, vk, public))
	fmt.Println("gnark accepts the proof")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
