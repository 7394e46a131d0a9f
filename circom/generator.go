package circom

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/arguments"
	"github.com/gnitro/gnitro/prover"
)

// Generator calculates a circuit's witness from its input.json. It is safe for concurrent use, needs no closing,
// and may be given to several provers with prover.WithGenerator.
type Generator struct{ handle }

type handle = format.GeneratorHandle

// NewGenerator takes the content of a circuit's .wasm, of a circom-witnesscalc graph, or of a prepared file that
// holds either. It uses data in place, which must stay unchanged.
//
// It compiles the generator, which takes seconds for a large circuit and pays over many witnesses. A prepared file's
// is compiled already. For a single witness, Calculate and FullProve are quicker.
func NewGenerator(ctx context.Context, data []byte) (*Generator, error) {
	g, err := openGenerator(ctx, data)
	if err != nil {
		return nil, err
	}
	if err := g.Compile(ctx); err != nil {
		return nil, err
	}
	return &Generator{g.Handle()}, nil
}

func openGenerator(ctx context.Context, data []byte) (*format.Generator, error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	// Closing a file that was opened from bytes leaves them as they are.
	g, err := format.Read(format.Bytes(data), "witness generator", (*format.File).Generator)
	if err != nil {
		return nil, fmt.Errorf("read the witness generator: %w", err)
	}
	return g, nil
}

var errNoGenerator = errors.New("expected a Generator from NewGenerator")

// Calculate returns the .wtns file for an input.json, byte for byte as snarkjs writes it. Cancelling ctx stops it,
// even in an endless loop.
//
// Every error that input is to blame for, such as a missing signal or a failed assert, wraps
// witness.ErrInvalidWitness and holds no signal's value.
func (g *Generator) Calculate(ctx context.Context, input []byte) (wtns []byte, err error) {
	held := format.Held(g)
	if held == nil {
		return nil, errNoGenerator
	}
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	return format.Read(format.Bytes(input), "inputs", func(f *format.File) ([]byte, error) { return held.Wtns(ctx, f) })
}

// WhyNotCompiled says why a .wasm runs as it is, which is slower. It is nil where the generator was compiled.
func (g *Generator) WhyNotCompiled() error {
	held := format.Held(g)
	if held == nil {
		return errNoGenerator
	}
	return held.WhyNotCompiled()
}

// Calculate is NewGenerator and Generator.Calculate for a single witness. It compiles only where that pays.
func Calculate(ctx context.Context, generator, input []byte) (wtns []byte, err error) {
	g, err := openGenerator(ctx, generator)
	if err != nil {
		return nil, err
	}
	return (&Generator{g.Handle()}).Calculate(ctx, input)
}

// FullProve is Calculate, prover.OpenBytes and Prove for a single proof. key is a .zkey or a prepared file. For many
// proofs, open a prover with prover.WithGenerator, and give Prove each input.json.
func FullProve(ctx context.Context, input, generator, key []byte, opts ...prover.Option) (proof, public []byte, err error) {
	g, err := openGenerator(ctx, generator)
	if err != nil {
		return nil, nil, err
	}
	p, err := prover.OpenBytes(ctx, key, append([]prover.Option{prover.WithGenerator(g)}, opts...)...)
	if err != nil {
		return nil, nil, fmt.Errorf("open the key: %w", err)
	}
	defer p.Close()
	return Prove(ctx, p, input)
}

// LogTo returns a context with which calculating a witness, in this package or in a prover, writes the lines of the
// circuit's log statements to w. They may show secret values, and are dropped otherwise. Calls that share the context
// share w. A .wasm is not run in its compiled form for this, so it is slower, and a graph has no such statements.
func LogTo(ctx context.Context, w io.Writer) context.Context {
	if ctx == nil || arguments.IsNil(w) {
		return ctx
	}
	return format.LogTo(ctx, w)
}
