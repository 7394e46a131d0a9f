package gnarktypes

import (
	"io"
	"reflect"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/curve"
)

// ProvingKey mirrors gnark's.
type ProvingKey[F, G1, G2 comparable] struct {
	DomainSize uint64
	DomainRoot F
	G1         struct {
		Alpha, Beta, Delta G1
		A, B, Z, K         []G1
	}
	G2 struct {
		Beta, Delta G2
		B           []G2
	}
	// InfinityA and InfinityB mark the wires whose point is left out of A and of B.
	InfinityA, InfinityB []bool
	Commitments          []CommitmentKey[G1]
}

// CommitmentKey mirrors gnark-crypto's Pedersen proving key.
type CommitmentKey[G1 comparable] = struct{ Basis, BasisExpSigma []G1 }

// VerifyingKey mirrors gnark's.
type VerifyingKey[G1, G2 comparable] struct {
	G1 struct {
		Alpha, Beta, Delta G1
		K                  []G1
	}
	G2          struct{ Beta, Delta, Gamma G2 }
	Commitments []CommitmentCheck[G2]
	// Hashed lists, for each commitment, the public inputs that enter its challenge.
	Hashed [][]int
}

// CommitmentCheck mirrors gnark-crypto's Pedersen verifying key.
type CommitmentCheck[G2 comparable] = struct{ G, GSigmaNeg G2 }

// Proof mirrors gnark's.
type Proof[G1, G2 comparable] = struct {
	Ar, Krs       G1
	Bs            G2
	Commitments   []G1
	CommitmentPok G1
}

// ViewProvingKey shows a key's arrays, if it is gnark's own on the curve.
func ViewProvingKey[F, G1, G2 comparable](c *curve.Curve[F, G1, G2], key groth16.ProvingKey) (k ProvingKey[F, G1, G2], ok bool) {
	if reflect.TypeOf(key) != reflect.TypeOf(groth16.NewProvingKey(c.ID)) {
		return k, false
	}
	pk := open(key)
	k.DomainSize, k.DomainRoot = get[uint64](pk.member("Domain"), "Cardinality"), get[F](pk.member("Domain"), "Generator")
	for _, name := range keyMembers {
		open(&k).member(name).assign(pk.member(name))
	}
	k.Commitments = get[[]CommitmentKey[G1]](pk, "CommitmentKeys")
	return k, true
}

// keyMembers have the same names and types in gnark's proving key and in ours.
var keyMembers = []string{"G1", "G2", "InfinityA", "InfinityB"}

// NewProvingKey returns gnark's key with k's arrays.
func NewProvingKey[F, G1, G2 comparable](c *curve.Curve[F, G1, G2], k *ProvingKey[F, G1, G2]) groth16.ProvingKey {
	key := groth16.NewProvingKey(c.ID)
	pk := open(key)
	pk.member("Domain").assign(open(c.Fr.NewDomain(k.DomainSize)))
	for _, name := range keyMembers {
		pk.member(name).assign(open(k).member(name))
	}
	set(pk, "NbInfinityA", count(k.InfinityA))
	set(pk, "NbInfinityB", count(k.InfinityB))
	set(pk, "CommitmentKeys", k.Commitments)
	return key
}

// DomainOf returns the fft.Domain of a key that is gnark's own.
func DomainOf(key groth16.ProvingKey) io.WriterTo {
	domain, _ := reflect.TypeAssert[io.WriterTo](open(key).member("Domain").Addr())
	return domain
}

// NewVerifyingKey returns gnark's key with k's arrays, ready to verify.
func NewVerifyingKey[F, G1, G2 comparable](c *curve.Curve[F, G1, G2], k *VerifyingKey[G1, G2]) (groth16.VerifyingKey, error) {
	key := groth16.NewVerifyingKey(c.ID)
	vk := open(key)
	set(vk, "G1", k.G1)
	set(vk.member("G2"), "Beta", k.G2.Beta)
	set(vk.member("G2"), "Delta", k.G2.Delta)
	set(vk.member("G2"), "Gamma", k.G2.Gamma)
	set(vk, "CommitmentKeys", k.Commitments)
	set(vk, "PublicAndCommitmentCommitted", k.Hashed)
	return key, key.(interface{ Precompute() error }).Precompute()
}

// ViewVerifyingKey shows a key's arrays, if it is gnark's own on the curve.
func ViewVerifyingKey[F, G1, G2 comparable](c *curve.Curve[F, G1, G2], key groth16.VerifyingKey) (k VerifyingKey[G1, G2], ok bool) {
	if reflect.TypeOf(key) != reflect.TypeOf(groth16.NewVerifyingKey(c.ID)) {
		return k, false
	}
	vk := open(key)
	open(&k.G1).assign(vk.member("G1"))
	second := vk.member("G2")
	k.G2.Beta, k.G2.Delta, k.G2.Gamma = get[G2](second, "Beta"), get[G2](second, "Delta"), get[G2](second, "Gamma")
	k.Commitments, k.Hashed = get[[]CommitmentCheck[G2]](vk, "CommitmentKeys"), get[[][]int](vk, "PublicAndCommitmentCommitted")
	return k, true
}

// NewProof returns p as gnark's type.
func NewProof[F, G1, G2 comparable](c *curve.Curve[F, G1, G2], p *Proof[G1, G2]) groth16.Proof {
	proof := groth16.NewProof(c.ID)
	open(proof).assign(open(p))
	return proof
}

func count(mask []bool) (n uint64) {
	for _, set := range mask {
		if set {
			n++
		}
	}
	return n
}
