package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	gnarkgroth16 "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/solver"
)

//go:generate go run ../curve/generate

// Config says how to load a prover.
type Config struct {
	Residency residency.Config
	Solver    solver.Config
	// SelfCheck has each proof checked against VerifyingKey.
	SelfCheck    bool
	VerifyingKey gnarkgroth16.VerifyingKey
	CheckPoints  bool
	// R1CS is a circom key's circuit, or nil.
	R1CS *circomfile.Circuit
	// Generator is a circom key's witness generator, or nil.
	Generator *format.Generator
}

// Objects is gnark's circuit and key on any curve. It holds their arrays, but not the objects themselves.
type Objects interface {
	Load(context.Context, Config) (Engine, error)
	// Same reports whether other shows the same arrays and the same α and δ.
	Same(other Objects) bool
}

// View checks the types of gnark's objects, and no more.
func View(ccs constraint.ConstraintSystem, pk gnarkgroth16.ProvingKey) (Objects, error) {
	on, err := circuit.CurveOf(ccs)
	if err != nil {
		return nil, err
	}
	return specialise(on.Scalar).view(ccs, pk)
}

// Open loads a .zkey or a prepared file, which must stay open until the engine is closed.
func Open(ctx context.Context, b *format.Bundle, c Config) (Engine, error) {
	on := specialise(b.Circuit.Curve.Scalar)
	if b.Toolchain == format.Circom {
		return on.openCircom(ctx, b, c)
	}
	return on.openGnark(ctx, b, c)
}

type perCurve interface {
	view(constraint.ConstraintSystem, gnarkgroth16.ProvingKey) (Objects, error)
	openGnark(context.Context, *format.Bundle, Config) (Engine, error)
	openCircom(context.Context, *format.Bundle, Config) (Engine, error)
	checkCircom(context.Context, *circomfile.Circuit, witness.Witness, bool) error
}

type typed[F, G1, G2 comparable] struct{ *curve.Curve[F, G1, G2] }

func forCurve[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) perCurve { return typed[F, G1, G2]{c} }

// load makes the adapter while the key loads, since compiling a solver is mostly one core's work.
func load[F, G1, G2 comparable](
	ctx context.Context, c Config, s *circuit.Summary, source residency.Source[F, G1, G2], newAdapter func() (adapter[F], error),
) (_ Engine, err error) {
	e := &engine[F, G1, G2]{reveal: c.Solver.Reveal}
	e.protocol.Curve, e.protocol.Circuit, e.protocol.Key = source.Curve, s, source.Key
	if c.SelfCheck {
		if e.protocol.VerifyingKey, err = provingkey.Pair(source.Curve, c.VerifyingKey, source.Key, s); err != nil {
			return nil, err
		}
	}
	var compiling sync.WaitGroup
	var compileErr error
	compiling.Go(func() { e.adapter, compileErr = newAdapter() })
	e.Key, err = loadKey(ctx, c, source)
	if compiling.Wait(); err != nil {
		return nil, err
	}
	if err := errors.Join(compileErr, ctx.Err()); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func loadKey[F, G1, G2 comparable](ctx context.Context, c Config, source residency.Source[F, G1, G2]) (*residency.Key[F, G1, G2], error) {
	if c.CheckPoints {
		if err := ops.With(c.Residency.Backend, source.Curve, func(on *ops.Session[F, G1, G2]) error {
			first, second := source.Key.Lists()
			return provingkey.CheckPoints(ctx, on, first, second)
		}); err != nil {
			return nil, fmt.Errorf("check the key: %w", err)
		}
	}
	matrices, err := source.Matrices()
	if err != nil {
		return nil, err
	}
	key, err := residency.Load(ctx, source, matrices, c.Residency)
	if err != nil {
		return nil, fmt.Errorf("load the key on %s: %w", c.Residency.Backend.Name(), err)
	}
	return key, nil
}
