package generator

import (
	"context"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/sandbox"
	"github.com/gnitro/gnitro/internal/generator/trace"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// Compile prepares for many witnesses. It fails only for a damaged file, or if it is cancelled, after which it
// can be called again. A .wasm that cannot be compiled is made ready for wazero, and Method says why.
func (g *Generator) Compile(ctx context.Context) error {
	_, err := g.program.get(ctx, g.newProgram)
	if err == nil || g.graph != nil || ctx.Err() != nil {
		return err
	}
	_, err = g.sandbox.get(ctx, g.newSandbox)
	return err
}

// newProgram recovers, since its source is untrusted and a service must outlive any file.
func (g *Generator) newProgram(ctx context.Context) (p *program.Program, err error) {
	err = guard.Recover(func() (err error) {
		if g.graph != nil {
			p, err = g.graph.Compile(ctx, g.field)
		} else {
			p, err = trace.Compile(ctx, g.module)
		}
		return err
	})
	return p, err
}

func (g *Generator) newSandbox(ctx context.Context) (*sandbox.Module, error) {
	module, err := sandbox.Compile(ctx, g.source)
	if err != nil {
		return nil, fmt.Errorf("the .wasm is damaged or cannot be run: %w", err)
	}
	return module, nil
}

// Compiled encodes the compiled program for Load. It returns nil if there is none.
func (g *Generator) Compiled() []byte {
	if p, _ := g.program.peek(); p != nil {
		return p.Encode()
	}
	return nil
}

// Method says how the next witness would be calculated, with no log.
func (g *Generator) Method() Method {
	switch p, err := g.program.peek(); {
	case p != nil || g.graph != nil:
		return Method{Compiled: true}
	case err != nil:
		return Method{Reason: "the .wasm cannot be compiled: " + err.Error()}
	}
	return Method{Interpreted: true}
}
