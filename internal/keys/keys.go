// Package keys makes, decodes and prepares keys on any curve, for package setup and the command.
package keys

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/keygen"
	"github.com/gnitro/gnitro/internal/ops"
)

//go:generate go run ../curve/generate

// Config says where the arithmetic runs, and whether a key's points are checked.
type Config struct {
	Backend   backend.Backend
	Unchecked bool
}

type perCurve interface {
	generate(context.Context, backend.Backend, constraint.ConstraintSystem) (groth16.ProvingKey, groth16.VerifyingKey, error)
	generateCircom(context.Context, backend.Backend, *format.File, *circomfile.Circuit) (CircomKeys, error)
	decode(context.Context, Config, *gnarkfile.Key) (groth16.ProvingKey, error)
	prepare(context.Context, Config, constraint.ConstraintSystem, groth16.ProvingKey, groth16.VerifyingKey) (io.WriterTo, error)
}

type typed[F, G1, G2 comparable] struct{ *curve.Curve[F, G1, G2] }

func forCurve[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) perCurve { return typed[F, G1, G2]{c} }

// Generate is a one-party setup.
func Generate(ctx context.Context, b backend.Backend, ccs constraint.ConstraintSystem) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	on, err := circuit.CurveOf(ccs)
	if err != nil {
		return nil, nil, err
	}
	return specialise(on.Scalar).generate(ctx, b, ccs)
}

func (t typed[F, G1, G2]) generate(ctx context.Context, b backend.Backend, ccs constraint.ConstraintSystem) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	system, err := circuit.Open[F](ccs)
	if err != nil {
		return nil, nil, err
	}
	pk, vk, err := keygen.Gnark(ctx, b, t.Curve, system)
	if err != nil {
		return nil, nil, err
	}
	verifying, err := gnarktypes.NewVerifyingKey(t.Curve, vk)
	if err != nil {
		return nil, nil, err
	}
	return gnarktypes.NewProvingKey(t.Curve, pk), verifying, nil
}

// Decode decodes the points of gnark's key.
func Decode(ctx context.Context, c Config, k *gnarkfile.Key) (groth16.ProvingKey, error) {
	pk, err := specialise(k.Curve.Scalar).decode(ctx, c, k)
	if errors.Is(err, backend.ErrNoMemory) {
		err = fmt.Errorf("%w: a proof needs over %d MiB", err, c.Backend.(ops.Provider).Processors()[0].Needs(k.KeyShape).Least>>20)
	}
	if err != nil {
		return nil, err
	}
	return pk, nil
}

func (t typed[F, G1, G2]) decode(ctx context.Context, c Config, k *gnarkfile.Key) (pk groth16.ProvingKey, err error) {
	err = ops.With(c.Backend, t.Curve, func(on *ops.Session[F, G1, G2]) (err error) {
		pk, err = gnarkfile.DecodeKey(ctx, t.Curve, on, k, !c.Unchecked)
		return err
	})
	return pk, err
}
