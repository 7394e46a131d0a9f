package prover

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/solver"
)

// inputs is a circuit and its key on any curve.
type inputs interface {
	load(config) (engine, error)
	// same reports whether other shows the same arrays and the same α and δ.
	same(other inputs) bool
}

// gnarkInputs adapts gnark's objects. It holds their arrays, but not the objects themselves.
type gnarkInputs[F, G1, G2 comparable] struct {
	curve *curve.Curve[F, G1, G2]
	ccs   curve.System[F]
	pk    curve.ProvingKey[F, G1, G2]
}

func newGnarkInputs[F, G1, G2 comparable](
	c *curve.Curve[F, G1, G2], ccs constraint.ConstraintSystem, pk groth16.ProvingKey,
) (inputs, error) {
	if circuit.IsNil(pk) {
		return nil, errors.New("the proving key is nil")
	}
	if pk.CurveID() != c.ID {
		return nil, fmt.Errorf("%w: the key is on %s and the circuit on %s", ErrKeyMismatch, pk.CurveID(), c.ID)
	}
	system, isSystem := c.System(ccs)
	key, isKey := c.ProvingKey(pk)
	if !isSystem || !isKey {
		return nil, fmt.Errorf("expected gnark's own circuit and key types, found %T and %T", ccs, pk)
	}
	return &gnarkInputs[F, G1, G2]{c, system, key}, nil
}

func sameArray[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (in *gnarkInputs[F, G1, G2]) same(other inputs) bool {
	o, ok := other.(*gnarkInputs[F, G1, G2])
	if !ok {
		return false
	}
	a, b := &in.pk, &o.pk
	return a.G1.Alpha == b.G1.Alpha && a.G1.Delta == b.G1.Delta && a.G2.Delta == b.G2.Delta &&
		sameArray(a.G1.A, b.G1.A) && sameArray(a.G2.B, b.G2.B) && sameArray(a.G1.K, b.G1.K) && sameArray(a.G1.Z, b.G1.Z) &&
		sameArray(a.InfinityA, b.InfinityA) && sameArray(a.InfinityB, b.InfinityB) &&
		slices.EqualFunc(a.Commitments, b.Commitments, func(a, b curve.CommitmentKey[G1]) bool {
			return sameArray(a.Basis, b.Basis) && sameArray(a.BasisExpSigma, b.BasisExpSigma)
		}) &&
		sameArray(in.ccs.Core.CallData, o.ccs.Core.CallData) &&
		sameArray(in.ccs.Coefficients, o.ccs.Coefficients)
}

func (in *gnarkInputs[F, G1, G2]) load(c config) (engine, error) {
	system, err := circuit.Open[F](in.ccs.ConstraintSystem)
	if err != nil {
		return nil, err
	}
	k, err := in.key(system)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrKeyMismatch, err)
	}

	// Compiling the solver is mostly one core's work, so it runs beside the rest.
	p := &protocol[F, G1, G2]{Curve: in.curve, alpha: k.alpha, beta: k.beta, delta: k.delta}
	var compiling sync.WaitGroup
	var compileErr error
	compiling.Go(func() { p.solver, compileErr = solver.New(system, c.solver) })
	p.device, err = in.loadDevice(system, k, c)
	compiling.Wait()
	if err != nil {
		return nil, err
	}
	if compileErr != nil {
		return nil, errors.Join(compileErr, p.close())
	}
	return p, nil
}

func (in *gnarkInputs[F, G1, G2]) loadDevice(system *circuit.System[F], k *key[G1, G2], c config) (*device[F, G1, G2], error) {
	matrices, err := system.Matrices()
	if err != nil {
		return nil, err
	}
	if err := in.checkMasks(system, matrices); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrKeyMismatch, err)
	}
	d, err := newDevice(in.curve, c, matrices, k)
	if err != nil {
		return nil, fmt.Errorf("load the key on %s: %w", c.backend.Name(), err)
	}
	return d, nil
}

// key pairs each of the key's arrays with its wires, and fails where their numbers differ.
func (in *gnarkInputs[F, G1, G2]) key(system *circuit.System[F]) (*key[G1, G2], error) {
	pk := &in.pk
	n := int(pk.DomainSize)
	switch {
	case len(pk.InfinityA) != system.Wires || len(pk.InfinityB) != system.Wires:
		return nil, fmt.Errorf("the circuit has %d wires, and the key's infinity masks have %d and %d",
			system.Wires, len(pk.InfinityA), len(pk.InfinityB))
	case len(pk.Commitments) != len(system.Commitments):
		return nil, fmt.Errorf("the circuit has %d commitments, and the key %d", len(system.Commitments), len(pk.Commitments))
	case n < system.Rows || bits.OnesCount64(pk.DomainSize) != 1:
		return nil, fmt.Errorf("the circuit has %d constraints, and the key's domain %d points", system.Rows, pk.DomainSize)
	case len(pk.G1.Z) != n-1 && len(pk.G1.Z) != n: // The quotient has n - 1 coefficients.
		return nil, fmt.Errorf("expected %d points in G1.Z, found %d", n-1, len(pk.G1.Z))
	}
	if root, err := in.curve.Fr.Root(pk.DomainSize); err != nil || root != pk.DomainRoot {
		return nil, fmt.Errorf("the key's domain is not gnark's domain of %d points", n)
	}

	k := &key[G1, G2]{
		domainSize: n, alpha: pk.G1.Alpha, beta: pk.G2.Beta, delta: pk.G2.Delta, z: pk.G1.Z[:n-1],
		a: wirePoints[G1]{pk.G1.A, circuit.Unmarked(pk.InfinityA)},
		b: wirePoints[G2]{pk.G2.B, circuit.Unmarked(pk.InfinityB)},
		k: wirePoints[G1]{pk.G1.K, system.PrivateWires()},
	}
	problems := []error{k.a.check("G1.A"), k.b.check("G2.B"), k.k.check("G1.K")}
	for i, c := range pk.Commitments {
		wires := circuit.Indices(system.Commitments[i].PrivateCommitted)
		own := commitmentKey[G1]{wirePoints[G1]{c.Basis, wires}, wirePoints[G1]{c.BasisExpSigma, wires}}
		k.commitments = append(k.commitments, own)
		name := fmt.Sprintf("commitment %d's ", i)
		problems = append(problems, own.basis.check(name+"Basis"), own.knowledge.check(name+"BasisExpSigma"))
	}
	return k, cmp.Or(problems...)
}

// checkMasks requires a point for each wire of A and B. groth16.DummySetup's keys, which are for
// timing and are known by α = δ, mark the right number of wires but not the right ones.
func (in *gnarkInputs[F, G1, G2]) checkMasks(system *circuit.System[F], matrices circuit.Matrices[F]) error {
	if in.pk.G1.Alpha == in.pk.G1.Delta {
		return nil
	}
	return cmp.Or(
		checkMask("A", in.pk.InfinityA, in.pk.G1.A, system.EmptyColumns(matrices[0])),
		checkMask("B", in.pk.InfinityB, in.pk.G2.B, system.EmptyColumns(matrices[1])),
	)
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
