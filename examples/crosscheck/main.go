// Crosscheck holds the first card to the CPU, stage by stage:
//
//	go run -tags cuda ./examples/crosscheck
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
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
	gpu, err := auto.CUDA(0)
	if err != nil {
		return err
	}
	ccs, witness, err := cubic.Build()
	if err != nil {
		return err
	}
	pk, vk, err := setup.Setup(ccs)
	if err != nil {
		return err
	}

	onCPU, err := prover.New(ccs, pk, prover.WithBackend(cpu.New()))
	if err != nil {
		return err
	}
	defer onCPU.Close()
	onGPU, err := prover.New(ccs, pk, prover.WithBackend(gpu))
	if err != nil {
		return err
	}
	defer onGPU.Close()

	if err := prover.CrossCheck(context.Background(), onCPU, onGPU, vk, witness); err != nil {
		return err
	}
	fmt.Println("the CPU and", gpu.Device(), "give the same valid proof")
	return nil
}
