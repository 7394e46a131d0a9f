package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/prepared"
	"github.com/gnitro/gnitro/internal/provingkey"
	"github.com/gnitro/gnitro/internal/solver"
)

// Prepare writes one file from which prover.Open starts fast, on either back end. It checks pk's
// points, and that the keys fit the circuit. vk may be nil. The file appears atomically, and replaces
// any at path.
func Prepare(
	ctx context.Context, path string, ccs constraint.ConstraintSystem, pk groth16.ProvingKey, vk groth16.VerifyingKey, opts ...Option,
) error {
	summary, err := circuit.Summarize(ccs)
	if err != nil {
		return err
	}
	if circuit.IsNil(vk) {
		vk = nil
	}
	file, err := workers[summary.Curve.ID].prepare(ctx, ccs, pk, vk, newConfig(opts))
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return gnarkfile.Write(gnarkfile.Output{Path: path, Content: file})
}

func (c typed[F, G1, G2]) prepare(
	ctx context.Context, ccs constraint.ConstraintSystem, key groth16.ProvingKey, vk groth16.VerifyingKey, config config,
) (io.WriterTo, error) {
	pk, err := provingkey.View(c.Curve, key)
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
	if vk != nil && !c.AreAPair(&pk, vk) {
		return nil, errors.New("the verifying key is not from the same setup as the proving key")
	}
	if contents.Matrices, err = contents.System.Matrices(); err != nil {
		return nil, err
	}
	if err := provingkey.CheckMasks(contents.System, &pk, contents.Matrices); err != nil {
		return nil, err
	}
	if err := c.checkPoints(ctx, &pk, config); err != nil {
		return nil, err
	}
	compiled, err := solver.New(contents.System, solver.Config{})
	if err != nil {
		return nil, err
	}
	contents.Solver = compiled.Cache()
	return contents.Encode(vk, !config.unchecked)
}

func (c typed[F, G1, G2]) checkPoints(ctx context.Context, pk *curve.ProvingKey[F, G1, G2], config config) error {
	if config.unchecked {
		return nil
	}
	session, err := ops.Open(config.backend, c.Curve)
	if err != nil {
		return err
	}
	if err := cmp.Or(provingkey.CheckPoints(ctx, session, pk), session.Close()); err != nil {
		return fmt.Errorf("check the proving key: %w", err)
	}
	return nil
}
