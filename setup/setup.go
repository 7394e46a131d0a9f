// Package setup makes, reads, checks and prepares Groth16 keys, with the arithmetic on a back end.
//
// A one-party setup is for development. Whoever ran it could have kept its secrets, and could then
// prove anything. Keys for production come from a ceremony, such as gnark's mpcsetup.
package setup

import (
	"context"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/groth16/keygen"
	"github.com/gnitro/gnitro/internal/prepare"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Option configures any function of the package.
type Option func(*config)

type config struct{ prepare.Config }

// WithBackend runs the arithmetic on b. The default is auto.Choose's.
func WithBackend(b backend.Backend) Option { return func(c *config) { c.Backend = b } }

// WithoutChecks skips checking that a key's points are on their curve and in its subgroup, and Prepare's
// pairing equation. Use it only for a key that you made or have checked before: a hostile one can draw
// secrets out of a proof.
func WithoutChecks() Option { return func(c *config) { c.Unchecked = true } }

func newConfig(opts []Option) (c config) {
	arguments.Apply(&c, opts)
	if c.Backend == nil {
		c.Backend = auto.Choose().Backend
	}
	return c
}

// worker does the package's work on one curve.
type worker interface {
	setup(constraint.ConstraintSystem, backend.Backend) (groth16.ProvingKey, groth16.VerifyingKey, error)
	decode(context.Context, *gnarkfile.Key, config) (groth16.ProvingKey, error)
}

type typed[F, G1, G2 comparable] struct{ *curve.Curve[F, G1, G2] }

func newWorker[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) worker { return typed[F, G1, G2]{c} }

// workers is where a curve known at run time becomes type parameters.
var workers = map[ecc.ID]worker{
	ecc.BN254:     newWorker(curve.BN254),
	ecc.BLS12_381: newWorker(curve.BLS12381),
	ecc.BLS12_377: newWorker(curve.BLS12377),
	ecc.BW6_761:   newWorker(curve.BW6761),
}

// Setup replaces gnark's groth16.Setup, and returns keys of gnark's own types. Its secrets come from
// crypto/rand, and are wiped from the heap and the device before it returns.
func Setup(ccs constraint.ConstraintSystem, opts ...Option) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	summary, err := circuit.Summarize(ccs)
	if err != nil {
		return nil, nil, err
	}
	return workers[summary.Curve.ID].setup(ccs, newConfig(opts).Backend)
}

func (c typed[F, G1, G2]) setup(ccs constraint.ConstraintSystem, b backend.Backend) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	system, err := circuit.Open[F](ccs)
	if err != nil {
		return nil, nil, err
	}
	pk, vk, err := keygen.Gnark(b, c.Curve, system)
	if err != nil {
		return nil, nil, err
	}
	verifying, err := c.NewVerifyingKey(vk)
	if err != nil {
		return nil, nil, err
	}
	return c.NewProvingKey(pk), verifying, nil
}
