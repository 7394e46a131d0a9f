package workloads

import (
	"crypto/sha256"
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/hash/sha2"
	"github.com/consensys/gnark/std/math/uints"
)

type sha256Circuit struct {
	Digest  [sha256.Size]uints.U8 `gnark:",public"`
	Message []uints.U8
}

func (c *sha256Circuit) Define(api frontend.API) error {
	h, err := sha2.New(api)
	if err != nil {
		return err
	}
	words, err := uints.New[uints.U32](api)
	if err != nil {
		return err
	}
	h.Write(c.Message)
	for i, b := range h.Sum() {
		words.ByteAssertEq(b, c.Digest[i])
	}
	return nil
}

// SHA256 hashes one message: byte-sized wires, lookup tables and a commitment.
func SHA256(on ecc.ID, length int, rng *rand.ChaCha8) Workload {
	message := randomBytes(rng, length)
	digest := sha256.Sum256(message)
	assignment := &sha256Circuit{Message: uints.NewU8Array(message)}
	copy(assignment.Digest[:], uints.NewU8Array(digest[:]))
	return Workload{on, &sha256Circuit{Message: make([]uints.U8, length)}, assignment}
}
