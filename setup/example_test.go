package setup_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	builder "github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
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

func ExampleSetup() {
	pk, vk, err := setup.Setup(compile()) // For development: whoever runs it could keep its secrets.
	check(err)
	fmt.Println(pk.CurveID(), "with", vk.NbPublicWitness(), "public input")
	// Output: bn254 with 1 public input
}

func ExamplePrepare() {
	ctx, ccs := context.Background(), compile()
	pk, vk, err := setup.SetupContext(ctx, ccs)
	check(err)
	folder, err := os.MkdirTemp("", "example")
	check(err)
	path := filepath.Join(folder, "cubic.gnitro")
	check(setup.Prepare(ctx, path, ccs, pk, vk))

	p, err := prover.Open(path) // Each proof is checked against vk.
	check(err)
	_, public, err := p.ProveBytes(ctx, []byte(`{"X": 3, "Y": 35}`))
	check(err)
	fmt.Println(public.Vector())
	check(p.Close())
	check(os.RemoveAll(folder))
	// Output: [35]
}
