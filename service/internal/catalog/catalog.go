// Package catalog reads the circuits in a folder, and follows the changes to it.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/snapshot"
	"github.com/gnitro/gnitro/prover"
)

// Circuit is one version of a circuit's files. It never reads them again, so the key that was checked is the one that proves.
type Circuit struct {
	circuit.Summary
	Toolchain  *format.Toolchain
	Name, Path string
	// Queue comes from the name and the key, so a worker with another key never sees the circuit's jobs.
	Queue string
	// SelfChecked holds where the file has a verifying key.
	SelfChecked bool
	// Unchecked holds for a prepared file whose points were not checked when it was made.
	Unchecked bool
	// MaxWitnessBytes bounds the size of a witness in any form.
	MaxWitnessBytes int64
	// Generator is nil unless a circom key has one, and so takes an input.json. All workers share it. It can be compiled
	// and run only while the circuit can be loaded.
	Generator *format.Generator
	// WhyNoGenerator says why the .wasm beside the key is left out, or is nil.
	WhyNoGenerator error

	// ends is nil for a prepared file.
	ends *zkeyEnds
	// bundle and r1cs lie in copies. All are nil in a process that proves nothing.
	bundle *format.Bundle
	r1cs   []byte
	copies []snapshot.Copy
}

// ErrMissingHints is wrapped by the error for a sound circuit that needs another build of the program.
var ErrMissingHints = errors.New("calls hints that this program lacks")

// CheckWitness finds the faults of a witness that show without solving. Those within an input.json are left to a worker.
func (c *Circuit) CheckWitness(data []byte) error {
	_, err := format.Read(format.Bytes(data), "witness", func(f *format.File) (witness.Witness, error) {
		if c.Generator.Takes(f) {
			_, err := c.Generator.Inputs(f)
			return nil, err
		}
		return c.Toolchain.Witness(f, &c.Summary)
	})
	return err
}

// ResultBytes bounds the size of a proof with its public witness.
func (c *Circuit) ResultBytes() int {
	const pointBytes, otherPoints = 96, 8 // The largest compressed point, and room for all but the commitments.
	return c.Public*c.Curve.Scalar.Bytes() + (len(c.Commitments)+otherPoints)*pointBytes
}

// CheckPoints checks those of a .zkey. The points of a prepared file are checked when it is made.
func (c *Circuit) CheckPoints(ctx context.Context, b backend.Backend) error {
	if c.bundle.CheckPoints == nil {
		return nil
	}
	return c.blame(c.bundle.CheckPoints(ctx, b))
}

// Load returns a prover, which must be closed before the circuit is.
func (c *Circuit) Load(ctx context.Context, b backend.Backend) (*prover.Prover, error) {
	if missing := c.MissingHints(); len(missing) > 0 {
		return nil, fmt.Errorf("%s %w: %s. Build one that registers them, as examples/hints does", c.Path, ErrMissingHints, strings.Join(missing, ", "))
	}
	opts := []prover.Option{prover.WithBackend(b), prover.WithGenerator(c.Generator)}
	if c.r1cs != nil {
		opts = append(opts, prover.WithR1CSBytes(c.r1cs))
	}
	p, err := prover.OpenBytes(ctx, c.bundle.Data, opts...)
	return p, c.blame(err)
}

func (c *Circuit) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Path, err)
}
