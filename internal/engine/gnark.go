package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	gnarkgroth16 "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// gnarkAdapter is for gnark's circuits, whose witness holds only the inputs. A solver finds the other wires.
type gnarkAdapter[F comparable] struct{ solver *solver.Solver[F] }

func (a gnarkAdapter[F]) ParseWitness(data []byte) (witness.Witness, error) {
	return format.Gnark.DecodeWitness(data, &a.solver.Summary)
}

func (a gnarkAdapter[F]) WhyGnarkSolver() error { return a.solver.WhyGnark }

func (a gnarkAdapter[F]) NewAttempt() solver.Attempt[F] { return a.solver.NewAttempt() }

func (a gnarkAdapter[F]) CheckRows(wires []F) error { return a.solver.Check(wires) }

func (a gnarkAdapter[F]) FromWitness(w witness.Witness) groth16.Witness[F] {
	return func(ctx context.Context, wires []F, callbacks solver.Callbacks[F], opts ...gnarksolver.Option) error {
		return a.solver.Solve(ctx, wires, w, callbacks, opts...)
	}
}

func (a gnarkAdapter[F]) FromBytes(data []byte, read *readWitness) groth16.Witness[F] {
	return func(ctx context.Context, wires []F, callbacks solver.Callbacks[F], opts ...gnarksolver.Option) error {
		w, err := a.ParseWitness(data)
		if err != nil {
			return err
		}
		inputs, _ := a.solver.Field.Values(w.Vector())
		defer parallel.Clear(inputs)
		if read.public, err = w.Public(); err != nil {
			return err
		}
		return a.solver.Solve(ctx, wires, w, callbacks, opts...)
	}
}

func (a gnarkAdapter[F]) Explain(failure error, wires []F, _ func() error) error {
	if !errors.As(failure, new(groth16.BrokenRow)) {
		return failure
	}
	if err := a.CheckRows(wires); err != nil {
		return err
	}
	return fmt.Errorf("%w: %w", groth16.ErrInvalidProof, failure)
}

// loadGnark takes the compiled solver of a prepared file, or nil.
func (t typed[F, G1, G2]) loadGnark(
	ctx context.Context, c Config, system *circuit.System[F], cache *solver.Cache[F],
	key *provingkey.Key[G1, G2], matrices func() (circuit.Matrices[F], error),
) (Engine, error) {
	if c.Generator != nil {
		return nil, format.ErrGeneratorForGnark
	}
	source := residency.Source[F, G1, G2]{Curve: t.Curve, Key: key, Matrices: matrices, Quotient: groth16.GnarkQuotient[F]}
	return load(ctx, c, &system.Summary, source, func() (_ adapter[F], err error) {
		var a gnarkAdapter[F]
		if cache != nil && cache.Stale() == nil {
			a.solver, err = solver.FromCache(system, *cache, c.Solver)
		} else {
			a.solver, err = solver.New(system, c.Solver)
		}
		return a, err
	})
}

// ErrNoCircomKey is the error for a .r1cs file beside gnark's key.
var ErrNoCircomKey = errors.New("a .r1cs file from circom goes with a circom key, and this one is gnark's")

func (t typed[F, G1, G2]) openGnark(ctx context.Context, b *format.Bundle, c Config) (Engine, error) {
	if c.R1CS != nil {
		return nil, ErrNoCircomKey
	}
	contents, err := prepared.LoadGnark[F, G1, G2](b.Prepared)
	if err != nil {
		return nil, err
	}
	return t.loadGnark(ctx, c, contents.System, &contents.Solver, contents.Key, func() (circuit.Matrices[F], error) { return contents.Matrices, nil })
}

type objects[F, G1, G2 comparable] struct {
	on  *curve.Curve[F, G1, G2]
	ccs gnarktypes.System[F]
	pk  gnarktypes.ProvingKey[F, G1, G2]
}

func (t typed[F, G1, G2]) view(ccs constraint.ConstraintSystem, pk gnarkgroth16.ProvingKey) (Objects, error) {
	key, err := provingkey.View(t.Curve, pk)
	if err != nil {
		return nil, err
	}
	if gnarktypes.Core(t.Info, ccs) == nil {
		return nil, fmt.Errorf("expected gnark's own type of circuit, found %T", ccs)
	}
	return &objects[F, G1, G2]{t.Curve, gnarktypes.CopySystem[F](t.Info, ccs), key}, nil
}

func (o *objects[F, G1, G2]) Load(ctx context.Context, c Config) (Engine, error) {
	system, err := circuit.Open[F](o.ccs.ConstraintSystem)
	if err != nil {
		return nil, err
	}
	key, err := provingkey.Fit(system, &o.pk)
	if err != nil {
		return nil, err
	}
	var checked atomic.Bool
	return typed[F, G1, G2]{o.on}.loadGnark(ctx, c, system, nil, key, func() (circuit.Matrices[F], error) {
		matrices, err := system.Matrices()
		if err != nil || checked.Swap(true) {
			return matrices, err
		}
		return matrices, provingkey.CheckMasks(system, &o.pk, matrices)
	})
}

func sameArray[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (o *objects[F, G1, G2]) Same(other Objects) bool {
	theirs, ok := other.(*objects[F, G1, G2])
	if !ok {
		return false
	}
	a, b := &o.pk, &theirs.pk
	return a.G1.Alpha == b.G1.Alpha && a.G1.Delta == b.G1.Delta && a.G2.Delta == b.G2.Delta &&
		sameArray(a.G1.A, b.G1.A) && sameArray(a.G2.B, b.G2.B) && sameArray(a.G1.K, b.G1.K) && sameArray(a.G1.Z, b.G1.Z) &&
		sameArray(a.InfinityA, b.InfinityA) && sameArray(a.InfinityB, b.InfinityB) &&
		slices.EqualFunc(a.Commitments, b.Commitments, func(a, b gnarktypes.CommitmentKey[G1]) bool {
			return sameArray(a.Basis, b.Basis) && sameArray(a.BasisExpSigma, b.BasisExpSigma)
		}) &&
		sameArray(o.ccs.Core.CallData, theirs.ccs.Core.CallData) &&
		sameArray(o.ccs.Coefficients, theirs.ccs.Coefficients)
}
