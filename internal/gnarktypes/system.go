// Package gnarktypes converts between gnark's per-curve structs and generic mirrors of them. It is the only
// package that reaches into them, which takes reflection: type parameters cannot name a struct's members.
package gnarktypes

import (
	"errors"
	"reflect"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/curve"
)

//go:generate go run ../curve/generate -errors

// System is a gnark constraint system with the parts that its interface hides.
type System[F comparable] struct {
	constraint.ConstraintSystem
	Core         *constraint.System
	Coefficients []F
}

// Core returns what all curves' constraint systems share, or nil for a system that is not gnark's own on the curve.
func Core(on curve.Info, ccs constraint.ConstraintSystem) *constraint.System {
	if reflect.TypeOf(ccs) != reflect.TypeOf(groth16.NewCS(on.ID)) {
		return nil
	}
	core, _ := reflect.TypeAssert[*constraint.System](open(ccs).member("System").Addr())
	return core
}

// CopySystem returns a shallow copy of a system that Core accepts, and whose scalars are F.
func CopySystem[F comparable](on curve.Info, ccs constraint.ConstraintSystem) System[F] {
	clone := groth16.NewCS(on.ID)
	open(clone).assign(open(ccs))
	return System[F]{clone, Core(on, clone), get[[]F](open(clone), "Coefficients")}
}

// Wires returns the wire values in the result of a system's Solve.
func Wires[F comparable](solution any) []F { return get[[]F](open(solution), "W") }

// Unsatisfied mirrors gnark's UnsatisfiedConstraintError.
type Unsatisfied = struct {
	Err       error
	CID       int
	DebugInfo *string
}

// AsUnsatisfied finds the curve's UnsatisfiedConstraintError in an error.
func AsUnsatisfied(on curve.Info, err error) (Unsatisfied, bool) {
	return specialise(on.Scalar).find(err)
}

// NewUnsatisfied returns the curve's UnsatisfiedConstraintError.
func NewUnsatisfied(on curve.Info, u Unsatisfied) error { return specialise(on.Scalar).make(u) }

type perCurve struct {
	find func(error) (Unsatisfied, bool)
	make func(Unsatisfied) error
	g2   reflect.Type
}

func forCurve[E ~Unsatisfied, F, G1, G2 comparable, PE interface {
	*E
	error
}](*curve.Curve[F, G1, G2]) perCurve {
	return perCurve{
		g2: reflect.TypeFor[G2](),
		find: func(err error) (Unsatisfied, bool) {
			e := PE(new(E))
			ok := errors.As(err, &e)
			return Unsatisfied(*e), ok
		},
		make: func(u Unsatisfied) error {
			e := E(u)
			return PE(&e)
		},
	}
}
