// Fork proves on a gnark whose hints a test has changed. For each witness it prints how often that was solved,
// and which hints ran natively in the end.
package main

import (
	"context"
	"fmt"
	"log"
	"math/big"
	"path"
	"slices"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"
	"github.com/consensys/gnark/std/math/bitslice"
	"github.com/consensys/gnark/std/math/uints"

	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

type circuit struct {
	Wide   frontend.Variable
	Byte   uints.U8
	Result uints.U8 `gnark:",public"`
}

func (c *circuit) Define(api frontend.API) error {
	bitslice.Partition(api, c.Wide, 30, bitslice.WithNbDigits(100))
	bytes := must(uints.NewBytes(api))
	bytes.AssertIsEqual(bytes.Xor(c.Byte, uints.NewU8(1)), c.Result)
	for i := range 20 {
		bytes.Xor(c.Result, uints.NewU8(uint8(2+i)))
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	logger.Disable()
	field := ecc.BN254.ScalarField()
	ccs := must(frontend.Compile(field, r1cs.NewBuilder, new(circuit)))
	pk, vk, err := setup.Setup(ccs)
	p := must(prover.New(ccs, must(pk, err)))
	for _, bytes := range [][2]uint8{{4, 5}, {200, 7}, {200, 7}, {200, 201}} {
		w := must(frontend.NewWitness(&circuit{big.NewInt(1<<62 - 1), uints.NewU8(bytes[0]), uints.NewU8(bytes[1])}, field))
		var solves [][]solver.HintCalls
		proof, err := p.Prove(solver.ReportHints(context.Background(), func(calls []solver.HintCalls) { solves = append(solves, calls) }), w)
		if fmt.Println("solves:", len(solves)); err != nil {
			fmt.Println("refused")
			continue
		}
		must(0, groth16.Verify(proof, vk, must(w.Public())))
		var native []string
		for _, h := range solves[len(solves)-1] {
			if h.Native > 0 {
				native = append(native, path.Ext(h.Name)[1:])
			}
		}
		slices.Sort(native)
		fmt.Println("native:", strings.Join(native, " "))
	}
}
