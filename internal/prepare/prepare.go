// Package prepare checks a circuit and its keys, and makes the content of their prepared file.
package prepare

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
)

// Config says where the checks of a key's points run, and whether they do.
type Config struct {
	Backend   backend.Backend
	Unchecked bool
}

// Gnark returns a file that refers to the arrays of ccs and pk. vk may be nil.
func Gnark(ctx context.Context, c Config, ccs constraint.ConstraintSystem, pk groth16.ProvingKey, vk groth16.VerifyingKey) (io.WriterTo, error) {
	summary, err := circuit.Summarize(ccs)
	if err != nil {
		return nil, err
	}
	return onCurve[summary.Curve.ID].gnark(ctx, c, ccs, pk, vk)
}

// Circom returns a file that is valid until key and r1cs are closed. r1cs may be nil.
func Circom(ctx context.Context, c Config, key, r1cs *format.File) (io.WriterTo, error) {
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
	file, err := prepared.EncodeCircom(bundle.Zkey, rows, !c.Unchecked)
	if err == nil && !c.Unchecked {
		err = bundle.Zkey.CheckPoints(ctx, c.Backend)
	}
	return file, key.Blame(err)
}

type anyCurve interface {
	gnark(context.Context, Config, constraint.ConstraintSystem, groth16.ProvingKey, groth16.VerifyingKey) (io.WriterTo, error)
}

type typed[F, G1, G2 comparable] struct{ *curve.Curve[F, G1, G2] }

func newTyped[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) anyCurve { return typed[F, G1, G2]{c} }

var onCurve = map[ecc.ID]anyCurve{
	ecc.BN254:     newTyped(curve.BN254),
	ecc.BLS12_381: newTyped(curve.BLS12381),
	ecc.BLS12_377: newTyped(curve.BLS12377),
	ecc.BW6_761:   newTyped(curve.BW6761),
}

func (t typed[F, G1, G2]) gnark(
	ctx context.Context, c Config, ccs constraint.ConstraintSystem, key groth16.ProvingKey, verifying groth16.VerifyingKey,
) (io.WriterTo, error) {
	pk, err := provingkey.View(t.Curve, key)
	if err != nil {
		return nil, err
	}
	var contents prepared.Contents[F, G1, G2]
	if contents.System, err = circuit.Open[F](ccs); err != nil {
		return nil, err
	}
	if contents.Key, err = provingkey.Fit(contents.System, &pk); err != nil {
		return nil, err
	}
	var vk *curve.VerifyingKey[G1, G2]
	if verifying != nil {
		if vk, err = provingkey.Pair(t.Curve, verifying, contents.Key, &contents.System.Summary); err != nil {
			return nil, err
		}
	}
	if contents.Matrices, err = contents.System.Matrices(); err != nil {
		return nil, err
	}
	if err := provingkey.CheckMasks(contents.System, &pk, contents.Matrices); err != nil {
		return nil, err
	}
	if !c.Unchecked {
		if err := t.checkPoints(ctx, c.Backend, &pk, vk, &contents); err != nil {
			return nil, fmt.Errorf("check the proving key: %w", err)
		}
	}
	compiled, err := solver.New(contents.System, solver.Config{})
	if err != nil {
		return nil, err
	}
	contents.Solver = compiled.Cache()
	return contents.Encode(verifying, !c.Unchecked)
}

// checkPoints takes a nil vk where there is none.
func (t typed[F, G1, G2]) checkPoints(
	ctx context.Context, b backend.Backend, pk *curve.ProvingKey[F, G1, G2], vk *curve.VerifyingKey[G1, G2], c *prepared.Contents[F, G1, G2],
) (err error) {
	session, err := ops.Open(b, t.Curve)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if err := provingkey.CheckPoints(ctx, session, pk); err != nil || vk == nil {
		return err
	}
	return provingkey.CheckRelation(ctx, t.Curve, session, c.Key, vk, &c.System.Summary, c.Matrices)
}
