// First makes keys, proves and verifies, on the GPU if there is one:
//
//	go run -tags cuda ./examples/first
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/examples/internal/cubic"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	choice := auto.Choose()
	if choice.WhyCPU != nil {
		fmt.Println("no GPU:", choice.WhyCPU)
	}
	ccs, witness, err := cubic.Build()
	if err != nil {
		return err
	}
	pk, vk, err := setup.Setup(ccs, setup.WithBackend(choice.Backend)) // For development only.
	if err != nil {
		return err
	}

	p, err := prover.New(ccs, pk, prover.WithBackend(choice.Backend))
	if err != nil {
		return err
	}
	defer p.Close()
	proof, err := p.Prove(context.Background(), witness)
	if err != nil {
		return err
	}

	public, err := witness.Public()
	if err != nil {
		return err
	}
	if err := groth16.Verify(proof, vk, public); err != nil {
		return err
	}
	fmt.Println("gnark accepts the proof from", p.Backend().Device())
	return nil
}
