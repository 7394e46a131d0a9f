package generator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/sandbox"
)

// Options are for one witness.
type Options struct {
	// Log receives the lines of the circuit's log statements. A .wasm then runs in wazero. A graph has none.
	Log io.Writer
	// Workers is the most goroutines to use, or 0 for one on each core.
	Workers int
}

// Calculate fills wires, of which there must be g.Wires(), in Montgomery form. After an error they may hold secrets.
func Calculate[F comparable](ctx context.Context, g *Generator, inputJSON []byte, wires []F, o Options) (Method, error) {
	if _, err := curve.ScalarsOf[F](*g.Curve()); err != nil {
		return Method{}, err
	}
	if len(wires) != g.wires {
		return Method{}, fmt.Errorf("the witness generator has %d wires, and %d are expected", g.wires, len(wires))
	}
	if err := ctx.Err(); err != nil {
		return Method{}, err
	}
	values, err := g.inputs.Read(inputJSON)
	if err != nil {
		return Method{}, err
	}
	defer clear(values)
	return g.calculate(ctx, values, unsafe.Slice((*field.Element)(unsafe.Pointer(unsafe.SliceData(wires))), len(wires)), o)
}

func (g *Generator) calculate(ctx context.Context, values, wires []field.Element, o Options) (Method, error) {
	if g.graph != nil {
		if err := g.Compile(ctx); err != nil {
			return Method{}, err
		}
	}
	method := g.Method()
	if o.Log != nil && g.graph == nil {
		method = Method{Reason: "the circuit's log is asked for"}
	}
	if method.Compiled {
		p, _ := g.program.peek()
		err := p.Run(ctx, values, wires, o.Workers)
		var failure *program.Failure
		switch {
		case errors.Is(err, program.ErrUndecided) && g.graph == nil:
			method = Method{Reason: err.Error()}
		case errors.As(err, &failure):
			return method, exceptionError(failure.Code, failure.Message)
		default:
			return method, err
		}
	}
	return method, g.runSandbox(ctx, values, wires, o.Log)
}

func (g *Generator) runSandbox(ctx context.Context, values, wires []field.Element, log io.Writer) error {
	module, err := g.sandbox.get(ctx, g.newSandbox)
	if err != nil {
		return err
	}
	err = module.Run(ctx, g.inputs.Outermost(), values, wires, log)
	var exception *sandbox.Exception
	var trap *sandbox.Trap
	switch {
	case errors.As(err, &exception):
		return exceptionError(exception.Code, exception.Message)
	case errors.As(err, &trap):
		return fmt.Errorf("%w: %w", ErrFailed, trap)
	case err != nil:
		return err
	}
	for i := range wires {
		switch wire := &wires[i]; {
		case !wire.Less(&g.field.Modulus):
			return fmt.Errorf("the .wasm is damaged: its wire %d is not below the prime", i)
		case !wire.IsZero():
			g.field.ToMontgomery(wire, wire)
		}
	}
	return nil
}
