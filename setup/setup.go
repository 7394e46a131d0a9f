// Package setup makes, reads, checks and prepares Groth16 keys, with the arithmetic on a back end.
//
// A one-party setup is for development. Whoever ran it could have kept its secrets, and could then
// prove anything. Keys for production come from a ceremony. This package runs that of gnark's mpcsetup, on
// its types and files: ReadPhase1, InitializePhase2, ContributePhase2 for each participant, and VerifyPhase2.
package setup

import (
	"bytes"
	"context"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/keys"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Option configures any function of the package.
type Option func(*config)

type config struct {
	keys.Config
	generator *format.Source // Nil where none is given.
	entropy   []byte
}

// WithBackend runs the arithmetic on b. The default is auto.Choose's.
func WithBackend(b backend.Backend) Option { return func(c *config) { c.Backend = b } }

// WithoutChecks skips checking that a key's points are on their curve and in its subgroup, and Prepare's
// pairing equation. Use it only for a key that you made or have checked before: a hostile one can draw
// secrets out of a proof. A ceremony's functions ignore it.
func WithoutChecks() Option { return func(c *config) { c.Unchecked = true } }

// WithGenerator has PrepareCircom include the circuit's .wasm or its circom-witnesscalc graph, compiled, so that
// a prover takes input.json. Prepare refuses it, and the other functions ignore it.
func WithGenerator(path string) Option {
	from := format.Path(path)
	return func(c *config) { c.generator = &from }
}

func newConfig(opts []Option) (c config) {
	arguments.Apply(&c, opts)
	if c.Backend == nil {
		c.Backend = auto.Choose().Backend
	}
	return c
}

// Setup replaces gnark's groth16.Setup, and returns keys of gnark's own types. Its secrets come from
// crypto/rand, and are wiped from the heap and the device before it returns.
func Setup(ccs constraint.ConstraintSystem, opts ...Option) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	return SetupContext(context.Background(), ccs, opts...)
}

// SetupContext is Setup, and stops at the end of a step once ctx is cancelled.
//
//nolint:revive // It is named after Setup.
func SetupContext(ctx context.Context, ccs constraint.ConstraintSystem, opts ...Option) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, nil, err
	}
	return keys.Generate(ctx, newConfig(opts).Backend, ccs)
}

// Circom is SetupContext for the content of circom's .r1cs file. It returns that of a .zkey and of a
// verification_key.json, which snarkjs takes too. It needs no .ptau file, since one party draws all the
// secrets: the key is for development, and no ceremony can continue from it.
func Circom(ctx context.Context, r1cs []byte, opts ...Option) (zkey, verifyingKey []byte, err error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, nil, err
	}
	made, err := format.Read(format.Bytes(r1cs), ".r1cs file", func(f *format.File) (keys.CircomKeys, error) {
		return keys.GenerateCircom(ctx, newConfig(opts).Backend, f)
	})
	if err != nil {
		return nil, nil, err
	}
	var file bytes.Buffer
	if _, err := made.Zkey.WriteTo(&file); err != nil {
		return nil, nil, err
	}
	return file.Bytes(), made.VerifyingKey, nil
}
