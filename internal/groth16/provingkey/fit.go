package provingkey

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// View shows one of gnark's keys, which must be on the circuit's curve c.
func View[F, G1, G2 comparable](c *curve.Curve[F, G1, G2], pk groth16.ProvingKey) (k gnarktypes.ProvingKey[F, G1, G2], err error) {
	if arguments.IsNil(pk) {
		return k, errors.New("the proving key is nil")
	}
	if pk.CurveID() != c.ID {
		return k, fmt.Errorf("%w: the key is on %s and the circuit on %s", ErrMismatch, pk.CurveID(), c.ID)
	}
	k, ok := gnarktypes.ViewProvingKey(c, pk)
	if !ok {
		return k, fmt.Errorf("expected gnark's own type of key, found %T", pk)
	}
	return k, nil
}

// CheckSizes compares what can be known of a key before its points are read.
func CheckSizes(s *circuit.Summary, wires, commitments int, domain uint64) error {
	switch {
	case wires != s.Wires:
		return fmt.Errorf("%w: the circuit has %d wires, and the key %d", ErrMismatch, s.Wires, wires)
	case commitments != len(s.Commitments):
		return fmt.Errorf("%w: the circuit has %d commitments, and the key %d", ErrMismatch, len(s.Commitments), commitments)
	case domain < uint64(s.Rows) || bits.OnesCount64(domain) != 1:
		return fmt.Errorf("%w: the circuit has %d constraints, and the key's domain %d points", ErrMismatch, s.Rows, domain)
	}
	return nil
}

// Fit pairs each of the key's arrays with its wires, and fails where their numbers differ.
func Fit[F, G1, G2 comparable](system *circuit.System[F], pk *gnarktypes.ProvingKey[F, G1, G2]) (*Key[G1, G2], error) {
	if len(pk.InfinityA) != system.Wires || len(pk.InfinityB) != system.Wires {
		return nil, fmt.Errorf("%w: the circuit has %d wires, and the key's infinity masks have %d and %d",
			ErrMismatch, system.Wires, len(pk.InfinityA), len(pk.InfinityB))
	}
	if err := CheckSizes(&system.Summary, system.Wires, len(pk.Commitments), pk.DomainSize); err != nil {
		return nil, err
	}
	n := int(pk.DomainSize)
	if len(pk.G1.Z) != n-1 && len(pk.G1.Z) != n { // The quotient has n - 1 coefficients.
		return nil, fmt.Errorf("%w: expected %d points in G1.Z, found %d", ErrMismatch, n-1, len(pk.G1.Z))
	}
	if root, err := system.Field.Root(pk.DomainSize); err != nil || root != pk.DomainRoot {
		return nil, fmt.Errorf("%w: the key's domain is not gnark's domain of %d points", ErrMismatch, n)
	}

	k := &Key[G1, G2]{
		DomainSize: n, Alpha: pk.G1.Alpha, Beta: pk.G2.Beta, Delta: pk.G2.Delta, Z: pk.G1.Z[:n-1],
		A: WirePoints[G1]{pk.G1.A, circuit.Unmarked(pk.InfinityA)},
		B: WirePoints[G2]{pk.G2.B, circuit.Unmarked(pk.InfinityB)},
		K: WirePoints[G1]{pk.G1.K, system.PrivateWires()},
	}
	for i, c := range pk.Commitments {
		wires := circuit.Indices(system.Commitments[i].PrivateCommitted)
		k.Commitments = append(k.Commitments, Commitment[G1]{WirePoints[G1]{c.Basis, wires}, WirePoints[G1]{c.BasisExpSigma, wires}})
	}
	return k, mismatch(k.CheckLengths())
}

func mismatch(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrMismatch, cause)
}

// CheckMasks requires a point for each wire of A and B, of a key that Fit has taken. groth16.DummySetup's
// keys, which are for timing and are known by α = δ, mark the right number of wires but not the right ones.
func CheckMasks[F, G1, G2 comparable](system *circuit.System[F], pk *gnarktypes.ProvingKey[F, G1, G2], matrices circuit.Matrices[F]) error {
	if pk.G1.Alpha == pk.G1.Delta {
		return nil
	}
	if err := checkMask("A", pk.InfinityA, pk.G1.A, system.EmptyColumns(matrices[0])); err != nil {
		return mismatch(err)
	}
	return mismatch(checkMask("B", pk.InfinityB, pk.G2.B, system.EmptyColumns(matrices[1])))
}

func checkMask[P comparable](matrix string, mask []bool, points []P, empty []bool) error {
	var infinity P
	for wire, masked := range mask {
		point := infinity
		if !masked {
			point, points = points[0], points[1:]
		}
		switch {
		case masked && !empty[wire]:
			return fmt.Errorf("the circuit uses wire %d in %s, and the key's infinity mask leaves it out", wire, matrix)
		case point != infinity && empty[wire]:
			return fmt.Errorf("the circuit does not use wire %d in %s, and the key's infinity mask keeps it", wire, matrix)
		}
	}
	return nil
}
