package curve

import (
	"errors"
	"reflect"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
)

// Systems converts gnark's constraint systems and their errors, which know only the scalars.
type Systems[F comparable] struct {
	// System returns a shallow copy of a constraint system, if it is on this curve.
	System func(constraint.ConstraintSystem) (System[F], bool)
	// Wires returns the wire values in the result of a system's Solve.
	Wires func(solution any) []F
	// Unsatisfied finds gnark's UnsatisfiedConstraintError in an error, and NewUnsatisfied makes one.
	Unsatisfied    func(error) (Unsatisfied, bool)
	NewUnsatisfied func(Unsatisfied) error

	Scalars *Field[F]
}

// Unsatisfied mirrors gnark's UnsatisfiedConstraintError.
type Unsatisfied = struct {
	Err       error
	CID       int
	DebugInfo *string
}

// System is a gnark constraint system with the parts that its interface hides.
type System[F comparable] struct {
	constraint.ConstraintSystem
	Core         *constraint.System
	Coefficients []F
}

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

// newSystems takes gnark's UnsatisfiedConstraintError for the curve.
func newSystems[E ~Unsatisfied, F comparable, PE errorPointer[E]](id ecc.ID, scalars *Field[F]) Systems[F] {
	own := reflect.TypeOf(groth16.NewCS(id))
	return Systems[F]{
		Scalars: scalars,
		System: func(ccs constraint.ConstraintSystem) (System[F], bool) {
			if reflect.TypeOf(ccs) != own {
				return System[F]{}, false
			}
			clone := groth16.NewCS(id)
			s := open(clone)
			s.assign(open(ccs))
			return System[F]{clone, coreOf(clone), get[[]F](s, "Coefficients")}, true
		},
		Wires: func(solution any) []F { return get[[]F](open(solution), "W") },
		Unsatisfied: func(err error) (Unsatisfied, bool) {
			e := PE(new(E))
			ok := errors.As(err, &e)
			return Unsatisfied(*e), ok
		},
		NewUnsatisfied: func(u Unsatisfied) error {
			e := E(u)
			return PE(&e)
		},
	}
}

func coreOf(ccs constraint.ConstraintSystem) *constraint.System {
	core, _ := reflect.TypeAssert[*constraint.System](open(ccs).member("System").Addr())
	return core
}

type errorPointer[E any] interface {
	*E
	error
}

// ProvingKey views a key, if it is on this curve.
func (c *Curve[F, G1, G2]) ProvingKey(key groth16.ProvingKey) (k ProvingKey[F, G1, G2], ok bool) {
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
func (c *Curve[F, G1, G2]) NewProvingKey(k *ProvingKey[F, G1, G2]) groth16.ProvingKey {
	key := groth16.NewProvingKey(c.ID)
	pk := open(key)
	pk.member("Domain").assign(c.Fr.newDomain(k.DomainSize))
	for _, name := range keyMembers {
		pk.member(name).assign(open(k).member(name))
	}
	set(pk, "NbInfinityA", count(k.InfinityA))
	set(pk, "NbInfinityB", count(k.InfinityB))
	set(pk, "CommitmentKeys", k.Commitments)
	return key
}

// NewVerifyingKey returns gnark's key with k's arrays, ready to verify.
func (c *Curve[F, G1, G2]) NewVerifyingKey(k *VerifyingKey[G1, G2]) (groth16.VerifyingKey, error) {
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

// VerifyingKey views a key, if it is on this curve.
func (c *Curve[F, G1, G2]) VerifyingKey(key groth16.VerifyingKey) (k VerifyingKey[G1, G2], ok bool) {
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
func (c *Curve[F, G1, G2]) NewProof(p *Proof[G1, G2]) groth16.Proof {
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
