// Write makes the fixtures of one version of gnark. scripts/fixtures runs it against each.
//
//	write FOLDER
package main

import (
	"bytes"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
)

type plain struct {
	X frontend.Variable
	Y frontend.Variable `gnark:",public"`
}

func (c *plain) Define(api frontend.API) error {
	api.AssertIsEqual(c.Y, api.Add(api.Mul(c.X, c.X, c.X), c.X, 5))
	api.AssertIsEqual(api.IsZero(api.FromBinary(api.ToBinary(c.X, 3)...)), 0)
	return nil
}

type commitment plain

func (c *commitment) Define(api frontend.API) error {
	api.AssertIsDifferent(must(api.(frontend.Committer).Commit(c.X, c.Y)), 0)
	return (*plain)(c).Define(api)
}

type lookups plain

func (c *lookups) Define(api frontend.API) error {
	table := logderivlookup.New(api)
	for i := 0; i < 5; i++ {
		table.Insert(api.Add(api.Mul(c.X, i*i), i, 5))
	}
	api.AssertIsEqual(table.Lookup(c.X)[0], c.Y)
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func save(name string, object io.WriterTo) {
	var content bytes.Buffer
	must(object.WriteTo(&content))
	must(0, os.WriteFile(filepath.Join(os.Args[1], name), content.Bytes(), 0o644))
}

func main() {
	field := ecc.BN254.ScalarField()
	save("witness", must(frontend.NewWitness(&plain{X: 3, Y: 35}, field)))
	save("plonk.r1cs", must(frontend.Compile(field, scs.NewBuilder, &plain{})))
	for name, circuit := range map[string]frontend.Circuit{"plain": &plain{}, "commitment": &commitment{}, "lookups": &lookups{}} {
		ccs := must(frontend.Compile(field, r1cs.NewBuilder, circuit))
		pk, vk, err := groth16.Setup(ccs)
		save(name+".r1cs", must(ccs, err))
		save(name+".pk", pk)
		save(name+".vk", vk)
	}
}
