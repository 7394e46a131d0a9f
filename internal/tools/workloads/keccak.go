package workloads

import (
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/hash/sha3"
	"github.com/consensys/gnark/std/math/uints"
	nativesha3 "golang.org/x/crypto/sha3"
)

type keccakCircuit struct {
	Digest  [32]uints.U8 `gnark:",public"`
	Message []uints.U8
}

func (c *keccakCircuit) Define(api frontend.API) error {
	h, err := sha3.NewLegacyKeccak256(api)
	if err != nil {
		return err
	}
	words, err := uints.New[uints.U64](api)
	if err != nil {
		return err
	}
	h.Write(c.Message)
	for i, b := range h.Sum() {
		words.ByteAssertEq(b, c.Digest[i])
	}
	return nil
}

// Keccak hashes one message of some blocks with Keccak-256: nearly every wire comes from a lookup.
func Keccak(on ecc.ID, blocks int, rng *rand.ChaCha8) Workload {
	h := nativesha3.NewLegacyKeccak256()
	message := randomBytes(rng, blocks*h.BlockSize()-1) // The padding takes one byte.
	h.Write(message)
	assignment := &keccakCircuit{Message: uints.NewU8Array(message)}
	copy(assignment.Digest[:], uints.NewU8Array(h.Sum(nil)))
	return Workload{on, &keccakCircuit{Message: make([]uints.U8, len(message))}, assignment}
}
