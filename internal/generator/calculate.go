package generator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/parallel"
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

// calculate tries the compiled program, the interpreter and wazero in turn, from the first that applies. Each gives
// the wires or the circuit's own failure, or leaves these inputs to the next.
func (g *Generator) calculate(ctx context.Context, values, wires []field.Element, o Options) (Method, error) {
	method := g.Method()
	if g.graph != nil {
		if err := g.Compile(ctx); err != nil {
			return method, err
		}
	} else if o.Log != nil {
		method = Method{Reason: "the circuit's log is asked for"}
	}

	if method.Compiled {
		p, _ := g.program.peek()
		err := p.Run(ctx, values, wires, o.Workers)
		if !errors.Is(err, program.ErrUndecided) || g.graph != nil {
			return method, explain(err)
		}
		method = Method{Interpreted: true, Reason: err.Error()}
	}
	if method.Interpreted {
		err := guard.Recover(func() error { return bytecode.Interpret(ctx, g.module, values, wires) })
		if err == nil {
			return method, g.toMontgomery(wires, o.Workers)
		}
		if errors.As(err, new(*bytecode.Exception)) || ctx.Err() != nil {
			return method, explain(cmp.Or(ctx.Err(), err))
		}
		method = Method{Reason: "the .wasm cannot be interpreted: " + err.Error()}
	}

	module, err := g.sandbox.get(ctx, g.newSandbox)
	if err != nil {
		return method, err
	}
	if err := module.Run(ctx, g.inputs.Outermost(), values, wires, o.Log); err != nil {
		return method, explain(err)
	}
	return method, g.toMontgomery(wires, o.Workers)
}

// toMontgomery converts the plain integers that a .wasm has given.
func (g *Generator) toMontgomery(wires []field.Element, workers int) error {
	// wiresPerTask take about a quarter of a millisecond.
	const wiresPerTask = 1 << 14
	var unreduced atomic.Bool
	parallel.Among(cmp.Or(workers, runtime.GOMAXPROCS(0)), len(wires), wiresPerTask, func(_, begin, end int) {
		for i := begin; i < end; i++ {
			if wire := &wires[i]; !wire.Less(&g.field.Modulus) {
				unreduced.Store(true)
			} else if !wire.IsZero() {
				g.field.ToMontgomery(wire, wire)
			}
		}
	})
	if unreduced.Load() {
		return errors.New("the .wasm is damaged: it gives a wire that is not below the prime")
	}
	return nil
}
