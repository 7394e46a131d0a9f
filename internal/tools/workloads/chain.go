package workloads

import (
	"fmt"
	"hash"
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	nativehash "github.com/consensys/gnark-crypto/hash"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/hash/mimc"
)

type chainCircuit struct {
	Last  frontend.Variable `gnark:",public"`
	First frontend.Variable

	length int
}

func (c *chainCircuit) Define(api frontend.API) error {
	h, err := mimc.NewMiMC(api)
	if err != nil {
		return err
	}
	link := c.First
	for range c.length {
		h.Reset()
		h.Write(link)
		link = h.Sum()
	}
	api.AssertIsEqual(link, c.Last)
	return nil
}

// Chain hashes one element again and again with MiMC: every product depends on the one before it.
func Chain(on ecc.ID, length int, rng *rand.ChaCha8) (Workload, error) {
	h, err := nativeMiMC(on)
	if err != nil {
		return Workload{}, err
	}
	first := randomElement(rng, on)
	link := first
	for range length {
		h.Reset()
		h.Write(link)
		link = h.Sum(nil)
	}
	return Workload{on, &chainCircuit{length: length}, &chainCircuit{First: first, Last: link}}, nil
}

func nativeMiMC(on ecc.ID) (hash.Hash, error) {
	id, ok := map[ecc.ID]nativehash.Hash{
		ecc.BN254: nativehash.MIMC_BN254, ecc.BLS12_381: nativehash.MIMC_BLS12_381,
		ecc.BLS12_377: nativehash.MIMC_BLS12_377, ecc.BW6_761: nativehash.MIMC_BW6_761,
	}[on]
	if !ok {
		return nil, fmt.Errorf("this workload needs MiMC, which gnark does not have on %s", on)
	}
	return id.New(), nil
}
