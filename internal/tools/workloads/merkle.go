package workloads

import (
	"math/rand/v2"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"
	nativehash "github.com/consensys/gnark-crypto/hash"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/hash"
	"github.com/consensys/gnark/std/permutation/poseidon2"
)

const depth = 32

type merklePath struct {
	Leaf, Index frontend.Variable
	Siblings    [depth]frontend.Variable
}

type merkleCircuit struct {
	Roots []frontend.Variable `gnark:",public"`
	Paths []merklePath
}

// defaultPoseidon2 has the parameters of gnark-crypto's hash. gnark v0.14 knows those for BLS12-377 alone.
func defaultPoseidon2(api frontend.API) (*poseidon2.Permutation, error) {
	if api.Compiler().Field().Cmp(ecc.BLS12_377.ScalarField()) == 0 {
		return poseidon2.NewPoseidon2(api)
	}
	const width, fullRounds, partialRounds = 2, 6, 50
	return poseidon2.NewPoseidon2FromParameters(api, width, fullRounds, partialRounds)
}

func (c *merkleCircuit) Define(api frontend.API) error {
	permutation, err := defaultPoseidon2(api)
	if err != nil {
		return err
	}
	h := hash.NewMerkleDamgardHasher(api, permutation, 0)
	for i, path := range c.Paths {
		node := path.Leaf
		for level, isRight := range api.ToBinary(path.Index, depth) {
			sibling := path.Siblings[level]
			h.Reset()
			h.Write(api.Select(isRight, sibling, node), api.Select(isRight, node, sibling))
			node = h.Sum()
		}
		api.AssertIsEqual(node, c.Roots[i])
	}
	return nil
}

// Merkle opens Poseidon2 Merkle paths: full-width wires, long dependency chains, no commitment.
func Merkle(on ecc.ID, paths int, rng *rand.ChaCha8) Workload {
	blank := func() *merkleCircuit {
		return &merkleCircuit{Roots: make([]frontend.Variable, paths), Paths: make([]merklePath, paths)}
	}
	h := nativehash.NewHash("POSEIDON2_" + strings.ToUpper(on.String()))
	assignment := blank()
	for i := range assignment.Paths {
		path := &assignment.Paths[i]
		node, index := randomElement(rng, on), rng.Uint64()>>(64-depth)
		path.Leaf, path.Index = node, index
		for level := range depth {
			left, right := node, randomElement(rng, on)
			path.Siblings[level] = right
			if index>>level&1 == 1 {
				left, right = right, left
			}
			h.Reset()
			h.Write(left)
			h.Write(right)
			node = h.Sum(nil)
		}
		assignment.Roots[i] = node
	}
	return Workload{on, blank(), assignment}
}
