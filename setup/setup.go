// Package setup makes Groth16 keys for gnark circuits, with the arithmetic on a back end.
//
// A one-party setup is for development. Whoever ran it could have kept its secrets, and could then
// prove anything. Keys for production come from a ceremony, such as gnark's mpcsetup.
package setup

import (
	"cmp"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Option configures Setup.
type Option func(*config)

type config struct{ backend backend.Backend }

// WithBackend runs the setup on b. The default is auto.Choose's.
func WithBackend(b backend.Backend) Option { return func(c *config) { c.backend = b } }

// Setup replaces gnark's groth16.Setup, and returns keys of gnark's own types. Its secrets come from
// crypto/rand, and are wiped from the heap and the device before it returns.
func Setup(ccs constraint.ConstraintSystem, opts ...Option) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	id, err := circuit.CurveOf(ccs)
	if err != nil {
		return nil, nil, err
	}
	var c config
	for _, apply := range opts {
		apply(&c)
	}
	if c.backend == nil {
		c.backend = auto.Choose().Backend
	}
	switch id {
	case ecc.BN254:
		return run(curve.BN254, ccs, c.backend)
	case ecc.BLS12_381:
		return run(curve.BLS12381, ccs, c.backend)
	case ecc.BLS12_377:
		return run(curve.BLS12377, ccs, c.backend)
	case ecc.BW6_761:
		return run(curve.BW6761, ccs, c.backend)
	default:
		return nil, nil, curve.Unsupported(id)
	}
}

func run[F, G1, G2 comparable](
	c *curve.Curve[F, G1, G2], ccs constraint.ConstraintSystem, b backend.Backend,
) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	system, err := circuit.Open[F](ccs)
	if err != nil {
		return nil, nil, err
	}
	session, err := ops.Open(b, c)
	if err != nil {
		return nil, nil, err
	}
	g := &generator[F, G1, G2]{Session: session, host: c.Fr, system: system}
	// Keys whose secrets may still be on the device are not handed out.
	if err := cmp.Or(g.generate(), session.Close()); err != nil {
		return nil, nil, err
	}
	vk, err := c.NewVerifyingKey(&g.vk)
	if err != nil {
		return nil, nil, err
	}
	return c.NewProvingKey(&g.pk), vk, nil
}
