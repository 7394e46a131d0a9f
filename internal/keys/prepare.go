package keys

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
)

// PrepareGnark checks a circuit and its keys, and returns their prepared file, which refers to the arrays
// of ccs and pk. vk may be nil.
func PrepareGnark(ctx context.Context, c Config, ccs constraint.ConstraintSystem, pk groth16.ProvingKey, vk groth16.VerifyingKey) (io.WriterTo, error) {
	on, err := circuit.CurveOf(ccs)
	if err != nil {
		return nil, err
	}
	return specialise(on.Scalar).prepare(ctx, c, ccs, pk, vk)
}

// PrepareCircom is PrepareGnark for a .zkey. The result is valid until the files are closed. r1cs and generator
// may be nil.
func PrepareCircom(ctx context.Context, c Config, key, r1cs, generator *format.File) (io.WriterTo, error) {
	if key.Kind == format.Prepared {
		return nil, key.Blame(errors.New("it is prepared already"))
	}
	bundle, err := key.Bundle()
	if err != nil {
		return nil, err
	}
	var rows *circomfile.Circuit
	if r1cs != nil {
		if rows, err = r1cs.CircomCircuit(); err != nil {
			return nil, err
		}
		if err := rows.Fits(bundle.Circuit); err != nil {
			return nil, fmt.Errorf("%s with %s: %w", key.Name, r1cs.Name, err)
		}
	}
	stored, err := compileGenerator(ctx, generator, key, bundle)
	if err != nil {
		return nil, err
	}
	file, err := prepared.EncodeCircom(bundle.Zkey, rows, stored, !c.Unchecked)
	if err == nil && !c.Unchecked {
		err = bundle.CheckPoints(ctx, c.Backend)
	}
	return file, key.Blame(err)
}

// compileGenerator returns nil for no file.
func compileGenerator(ctx context.Context, file, key *format.File, bundle *format.Bundle) (*prepared.Generator, error) {
	if file == nil {
		return nil, nil
	}
	g, err := file.Generator()
	if err != nil {
		return nil, err
	}
	if err := g.Fits(bundle.Circuit); err != nil {
		return nil, key.Blame(err)
	}
	return g.Prepare(ctx)
}

func (t typed[F, G1, G2]) prepare(
	ctx context.Context, c Config, ccs constraint.ConstraintSystem, key groth16.ProvingKey, verifying groth16.VerifyingKey,
) (io.WriterTo, error) {
	system, err := circuit.Open[F](ccs)
	if err != nil {
		return nil, err
	}
	pk, err := provingkey.View(t.Curve, key)
	if err != nil {
		return nil, err
	}
	contents := prepared.Contents[F, G1, G2]{System: system}
	if contents.Key, err = provingkey.Fit(system, &pk); err != nil {
		return nil, err
	}
	var vk *gnarktypes.VerifyingKey[G1, G2]
	if verifying != nil {
		if vk, err = provingkey.Pair(t.Curve, verifying, contents.Key, &system.Summary); err != nil {
			return nil, err
		}
	}
	if contents.Matrices, err = system.Matrices(); err != nil {
		return nil, err
	}
	if err := provingkey.CheckMasks(system, &pk, contents.Matrices); err != nil {
		return nil, err
	}
	if !c.Unchecked {
		if err := ops.With(c.Backend, t.Curve, func(on *ops.Session[F, G1, G2]) error {
			first, second := provingkey.Lists(&pk)
			if err := provingkey.CheckPoints(ctx, on, first, second); err != nil || vk == nil {
				return err
			}
			return provingkey.CheckRelation(ctx, t.Curve, on, contents.Key, vk, &system.Summary, contents.Matrices)
		}); err != nil {
			return nil, fmt.Errorf("check the proving key: %w", err)
		}
	}
	compiled, err := solver.New(system, solver.Config{})
	if err != nil {
		return nil, err
	}
	contents.Solver = compiled.Cache()
	return contents.Encode(verifying, !c.Unchecked)
}
