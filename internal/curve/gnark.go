package curve

import (
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
)

// Gnark converts between gnark's per-curve types and the generic ones below. Slices are shared.
type Gnark[F, G1, G2 comparable] struct {
	Systems[F]
	// ProvingKey views a key, if it is on this curve.
	ProvingKey func(groth16.ProvingKey) (ProvingKey[F, G1, G2], bool)

	NewProvingKey   func(*ProvingKey[F, G1, G2]) groth16.ProvingKey
	NewVerifyingKey func(*VerifyingKey[G1, G2]) (groth16.VerifyingKey, error)
	NewProof        func(*Proof[G1, G2]) groth16.Proof
}

// Systems is the part of Gnark that concerns constraint systems, which know only the scalars.
type Systems[F comparable] struct {
	// System returns a shallow copy of a constraint system, if it is on this curve.
	System func(constraint.ConstraintSystem) (System[F], bool)
	// Wires returns the wire values in the result of a system's Solve.
	Wires func(solution any) []F
	// Unsatisfied finds gnark's UnsatisfiedConstraintError in an error, and NewUnsatisfied makes one.
	Unsatisfied    func(error) (Unsatisfied, bool)
	NewUnsatisfied func(Unsatisfied) error

	// Scalars is filled in by newCurve.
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

func convert[From, To any](s []From, f func(From) To) (converted []To) {
	for _, v := range s {
		converted = append(converted, f(v))
	}
	return converted
}

func count(mask []bool) (n uint64) {
	for _, set := range mask {
		if set {
			n++
		}
	}
	return n
}
