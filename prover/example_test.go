package prover_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	builder "github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/prover"
)

// cubic says that the prover knows an X with X³ + X + 5 = Y.
type cubic struct {
	X frontend.Variable
	Y frontend.Variable `gnark:",public"`
}

func (c *cubic) Define(api frontend.API) error {
	api.AssertIsEqual(c.Y, api.Add(api.Mul(c.X, c.X, c.X), c.X, 5))
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func compile() constraint.ConstraintSystem {
	logger.Disable()
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), builder.NewBuilder, &cubic{})
	check(err)
	return ccs
}

func ExampleProve() {
	ccs := compile()
	pk, vk, err := groth16.Setup(ccs)
	check(err)
	full, err := frontend.NewWitness(&cubic{X: 3, Y: 35}, ecc.BN254.ScalarField())
	check(err)

	proof, err := prover.Prove(ccs, pk, full) // In place of groth16.Prove.
	check(err)
	defer prover.Release(pk)

	public, err := full.Public()
	check(err)
	fmt.Println("error:", groth16.Verify(proof, vk, public))
	// Output: error: <nil>
}

func ExampleNew() {
	ccs := compile()
	pk, vk, err := groth16.Setup(ccs)
	check(err)

	p, err := prover.New(ccs, pk, prover.WithBackend(cpu.New()), prover.WithKeyCheck(), prover.WithVerifyingKey(vk))
	check(err)
	defer p.Close()
	info := p.Info()
	fmt.Println(info.Curve, info.Constraints, "constraints")

	_, public, err := p.ProveBytes(context.Background(), []byte(`{"X": 3, "Y": 35}`))
	check(err)
	fmt.Println("public inputs:", public.Vector())
	_, _, err = p.ProveBytes(context.Background(), []byte(`{"X": 3}`))
	fmt.Println(err)
	// Output:
	// bn254 3 constraints
	// public inputs: [35]
	// invalid witness: input "Y" is missing
}

func ExampleProver_ProveAll() {
	ccs := compile()
	pk, vk, err := groth16.Setup(ccs)
	check(err)
	p, err := prover.New(ccs, pk, prover.WithBackend(cpu.New()), prover.WithVerifyingKey(vk))
	check(err)
	defer p.Close()

	var witnesses []witness.Witness
	for _, assignment := range []cubic{{X: 3, Y: 35}, {X: 3, Y: 36}, {X: 1, Y: 7}} {
		full, err := frontend.NewWitness(&assignment, ecc.BN254.ScalarField())
		check(err)
		witnesses = append(witnesses, full)
	}
	for i, result := range p.ProveAll(context.Background(), witnesses) {
		fmt.Println(i, "proved:", result.Err == nil)
	}
	// Output:
	// 0 proved: true
	// 1 proved: false
	// 2 proved: true
}

func ExampleObserveStages() {
	ccs := compile()
	pk, _, err := groth16.Setup(ccs)
	check(err)
	p, err := prover.New(ccs, pk, prover.WithBackend(cpu.New()))
	check(err)
	defer p.Close()

	took := map[string]time.Duration{}
	ctx := prover.ObserveStages(context.Background(), func(stage string, d time.Duration) { took[stage] += d })
	_, _, err = p.ProveBytes(ctx, []byte(`{"X": 3, "Y": 35}`))
	check(err)
	fmt.Printf("%q\n", slices.Sorted(maps.Keys(took)))
	// Output: ["MSM A" "MSM B" "MSM K" "MSM Z" "quotient" "solve" "upload"]
}
