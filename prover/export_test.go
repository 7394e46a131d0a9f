package prover

import (
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
)

// Cached returns the provers that Prove keeps.
func Cached() (provers []*Prover) {
	cache.Lock()
	defer cache.Unlock()
	for _, e := range cache.entries {
		p, _ := e.load()
		provers = append(provers, p)
	}
	return provers
}

// IsLoaded reports whether a BN254 prover has its key on its first card.
func IsLoaded(p *Prover) bool {
	return p.state.engine.(*protocol[fr.Element, bn254.G1Affine, bn254.G2Affine]).fleet.members[0].IsLoaded()
}
