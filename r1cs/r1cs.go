// Package r1cs reads gnark circuits and witnesses, and solves without proving. It gives the wires that
// gnark's solver gives, from a program that is compiled once per circuit. The prover uses the same
// solver by itself.
package r1cs

import (
	"context"
	"errors"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// ErrNeedsKey is returned for a circuit with commitments, whose wires depend on the proving key.
var ErrNeedsKey = errors.New("the circuit has commitments, so solving it takes the proving key: use prover.Solve")

// Option configures NewSolver.
type Option func(*config)

type config struct{ solver.Config }

// WithGnarkSolver selects gnark's solver outright, and compiles nothing.
func WithGnarkSolver() Option { return func(c *config) { c.UseGnark = true } }

// WithValuesInErrors shows wire values, which are secret, in the error for an unsatisfied constraint.
func WithValuesInErrors() Option { return func(c *config) { c.Reveal = true } }

// Solver is a compiled circuit whose scalars are F, the curve's fr.Element. It is safe for
// concurrent use, and the circuit must stay unchanged.
type Solver[F comparable] struct{ compiled *solver.Solver[F] }

// NewSolver compiles a circuit that has no commitments.
func NewSolver[F comparable](ccs constraint.ConstraintSystem, opts ...Option) (*Solver[F], error) {
	system, err := circuit.Open[F](ccs)
	if err != nil {
		return nil, err
	}
	if len(system.Commitments) > 0 {
		return nil, ErrNeedsKey
	}
	var c config
	arguments.Apply(&c, opts)
	compiled, err := solver.New(system, c.Config)
	if err != nil {
		return nil, err
	}
	return &Solver[F]{compiled}, nil
}

// WhyGnarkSolver says why gnark's solver is used, and is nil where the circuit was compiled.
func (s *Solver[F]) WhyGnarkSolver() error {
	if s == nil || s.compiled == nil {
		return errNoSolver
	}
	return s.compiled.WhyGnark
}

var errNoSolver = errors.New("expected a Solver from NewSolver")

// Solve returns the value of every wire: 1, the public and the secret inputs, then the internal
// ones. It checks all constraints, and reports a broken one as gnark's UnsatisfiedConstraintError.
func (s *Solver[F]) Solve(ctx context.Context, w witness.Witness, opts ...gnarksolver.Option) ([]F, error) {
	if s == nil || s.compiled == nil {
		return nil, errNoSolver
	}
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	wires := make([]F, s.compiled.Wires)
	for {
		attempt := s.compiled.NewAttempt()
		err := s.compiled.Solve(ctx, wires, w, solver.Callbacks[F]{}, opts...)
		if err == nil {
			err = s.compiled.Check(wires)
		}
		if err == nil {
			return wires, nil
		}
		if !attempt.ShouldRetry(ctx, err, wires) {
			return nil, err
		}
	}
}
