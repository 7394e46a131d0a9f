// Package fieldhash names the hashes with which a commitment may become its challenge.
package fieldhash

import (
	"crypto/sha256"
	"hash"

	"golang.org/x/crypto/sha3"
)

// Names has the default first.
var Names = []string{"gnark", "keccak256", "sha256"}

// New returns nil for gnark's default.
func New(name string) hash.Hash {
	switch name {
	case "keccak256":
		return sha3.NewLegacyKeccak256()
	case "sha256":
		return sha256.New()
	}
	return nil
}
