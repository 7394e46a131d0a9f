package setup

import (
	"context"
	"errors"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/keys"
	"github.com/gnitro/gnitro/internal/support/arguments"
	"github.com/gnitro/gnitro/internal/support/output"
)

// Prepare writes one file from which prover.Open starts fast, on either back end. It checks pk's
// points, and that the keys fit the circuit. vk may be nil. With one, a pairing equation also shows
// whether the three come from one setup. The file appears atomically, and replaces any at path.
func Prepare(
	ctx context.Context, path string, ccs constraint.ConstraintSystem, pk groth16.ProvingKey, vk groth16.VerifyingKey, opts ...Option,
) error {
	if err := arguments.CheckContext(ctx); err != nil {
		return err
	}
	if arguments.IsNil(vk) {
		vk = nil
	}
	c := newConfig(opts)
	if c.generator != nil {
		return format.ErrGeneratorForGnark
	}
	content, err := keys.PrepareGnark(ctx, c.Config, ccs, pk, vk)
	if err != nil {
		return err
	}
	return write(ctx, path, content)
}

// PrepareCircom is Prepare for a .zkey file. r1csPath may be empty. Otherwise that file is included,
// so that an error can name the constraint that a witness breaks. WithGenerator includes the
// witness generator.
func PrepareCircom(ctx context.Context, path, zkeyPath, r1csPath string, opts ...Option) (err error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return err
	}
	var zkey, r1cs, generator *format.File
	defer func() { err = errors.Join(err, zkey.Close(), r1cs.Close(), generator.Close()) }()
	if zkey, err = format.Open(format.Path(zkeyPath), ".zkey file"); err != nil {
		return err
	}
	if r1csPath != "" {
		if r1cs, err = format.Open(format.Path(r1csPath), ".r1cs file"); err != nil {
			return err
		}
	}
	c := newConfig(opts)
	if c.generator != nil {
		if generator, err = format.Open(*c.generator, "witness generator"); err != nil {
			return err
		}
	}
	content, err := keys.PrepareCircom(ctx, c.Config, zkey, r1cs, generator)
	if err != nil {
		return err
	}
	return write(ctx, path, content)
}

func write(ctx context.Context, path string, content io.WriterTo) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return output.Write(output.File{Path: path, Content: content})
}
