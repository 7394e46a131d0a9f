package prover

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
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

func (c typed[F, G1, G2]) inputs(ccs constraint.ConstraintSystem, pk groth16.ProvingKey) (inputs, error) {
	key, err := provingkey.View(c.Curve, pk)
	if err != nil {
		return nil, err
	}
	system, ok := c.System(ccs)
	if !ok {
		return nil, fmt.Errorf("expected gnark's own type of circuit, found %T", ccs)
	}
	return &gnarkInputs[F, G1, G2]{c.Curve, system, key}, nil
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
	k, err := provingkey.Fit(system, &in.pk)
	if err != nil {
		return nil, err
	}
	var checked atomic.Bool
	return load(in.curve, c, k, &system.Summary, func() (*solver.Solver[F], error) { return solver.New(system, c.solver) },
		func() (circuit.Matrices[F], error) {
			matrices, err := system.Matrices()
			if err != nil || checked.Swap(true) {
				return matrices, err
			}
			return matrices, provingkey.CheckMasks(system, &in.pk, matrices)
		})
}
