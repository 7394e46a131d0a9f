// Package fieldhash names the hashes with which a commitment may become its challenge. It links gadgets
// of gnark's, so only the command, the service and the C library import it.
package fieldhash

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/std/recursion"
	"golang.org/x/crypto/sha3"
)

// The names of the hashes that do not depend on a curve.
const (
	Default   = "gnark"
	Keccak256 = "keccak256"
	SHA256    = "sha256"
)

// outerCurves are those of a circuit that verifies the proof with gnark's std/recursion/groth16.
var outerCurves = []ecc.ID{ecc.BN254, ecc.BLS12_381, ecc.BLS12_377, ecc.BW6_761}

// Names has the default first.
var Names = slices.Concat([]string{Default, Keccak256, SHA256}, recursionNames)

// recursionNames are in the order of outerCurves.
var recursionNames = func() (names []string) {
	for _, outer := range outerCurves {
		names = append(names, "recursion-"+outer.String())
	}
	return names
}()

// IsRecursion reports whether a hash is for a proof that another circuit verifies.
func IsRecursion(name string) bool { return slices.Contains(recursionNames, name) }

// CheckContract fails for a hash with which no Solidity verifier checks the proofs of a circuit with so many commitments.
func CheckContract(name string, commitments int) error {
	switch {
	case IsRecursion(name):
		return fmt.Errorf("the hash to field %s is for a verifier inside a circuit, and no Solidity verifier has it: choose keccak256 or sha256", name)
	case name == Default && commitments > 0:
		return errors.New("no Solidity verifier has gnark's default hash to field: choose keccak256 or sha256")
	}
	return nil
}

// New returns the hash for a proof on a curve, which is nil for gnark's default.
func New(name string, on ecc.ID) (hash.Hash, error) {
	switch name {
	case Default:
		return nil, nil
	case Keccak256:
		return sha3.NewLegacyKeccak256(), nil
	case SHA256:
		return sha256.New(), nil
	}
	i := slices.Index(recursionNames, name)
	if i < 0 {
		return nil, fmt.Errorf("this program has no hash to field called %.100q", name)
	}
	// MiMC over the outer curve's scalars, cut short enough to be a scalar of both curves.
	return recursion.NewShort(outerCurves[i].ScalarField(), on.ScalarField())
}
