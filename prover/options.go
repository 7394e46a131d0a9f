package prover

import (
	"math"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/engine"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Option configures New and Open.
type Option func(*config)

type config struct {
	engine.Config
	r1cs *format.Source // Nil where none is given.
	// generatorGiven holds after WithGenerator, even with nil.
	generatorGiven bool
}

func newConfig(opts []Option) (c config) {
	c.Residency = residency.Config{DeviceMemory: math.MaxInt, TableMemory: -1}
	arguments.Apply(&c, opts)
	if c.Residency.Backend == nil {
		c.Residency.Backend = auto.Choose().Backend
	}
	return c
}

// WithBackend runs the prover on b. The default is auto.Choose's.
func WithBackend(b backend.Backend) Option { return func(c *config) { c.Residency.Backend = b } }

// WithVerifyingKey has the prover check each proof against vk, and return ErrInvalidProof in place of
// one that fails. That catches a faulty card, and the key of another circuit of the same shape.
func WithVerifyingKey(vk groth16.VerifyingKey) Option {
	return func(c *config) { c.SelfCheck, c.VerifyingKey = true, vk }
}

// WithKeyCheck has loading check that every point of the key that a proof uses is on its curve and in the
// subgroup. Use it for a key from someone else: a hostile one can draw secrets out of a proof.
func WithKeyCheck() Option { return func(c *config) { c.CheckPoints = true } }

// WithR1CS gives Open the .r1cs file of a circom key, so that an error can name the first constraint
// that a witness breaks. It is mapped like the key, and read only then.
func WithR1CS(path string) Option { return withR1CS(format.Path(path)) }

// WithR1CSBytes is WithR1CS for the file's content, which must stay unchanged until Close.
func WithR1CSBytes(data []byte) Option { return withR1CS(format.Bytes(data)) }

func withR1CS(from format.Source) Option { return func(c *config) { c.r1cs = &from } }

// Generator is a circom circuit's witness generator. Its one implementation is *circom.Generator.
type Generator interface{ format.GeneratorHolder }

// WithGenerator gives Open the witness generator of a circom key, with which ProveBytes and ParseWitness also take
// an input.json. It replaces the one in a prepared file, and with nil the prover has none. For a generator of
// another curve or size, the error wraps ErrKeyMismatch.
func WithGenerator(g Generator) Option {
	return func(c *config) { c.Generator, c.generatorGiven = format.Held(g), true }
}

// WithGnarkSolver selects gnark's solver outright, and compiles nothing.
func WithGnarkSolver() Option { return func(c *config) { c.Solver.UseGnark = true } }

// WithValuesInErrors shows wire values, which are secret, in the error for an unsatisfied constraint.
func WithValuesInErrors() Option { return func(c *config) { c.Solver.Reveal = true } }

// WithDeviceMemory bounds what the prover holds on each card, tables included. The default is what is
// free. With too little for the whole key, parts of it are streamed from the host for each proof, and
// with too little even for that, loading fails with a *MemoryError. The CPU ignores it.
//
// Here 0 is a budget of no bytes, in which nothing loads. In auto.SetMemoryLimit it means no limit.
func WithDeviceMemory(bytes int) Option {
	return func(c *config) { c.Residency.DeviceMemory = max(bytes, 0) }
}

// WithTableMemory bounds the device memory for tables of the key's multiples, which speed up MSMs
// on a card. With 0 there are none. The default is half of what is free when they are built.
func WithTableMemory(bytes int) Option {
	return func(c *config) { c.Residency.TableMemory = max(bytes, 0) }
}
