// Package generator turns a circom circuit's input.json into its wires. Its source is the circuit's .wasm, or a graph
// of circom-witnesscalc. It compiles that into a program, and runs a .wasm in wazero where it cannot.
package generator

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/inputs"
	"github.com/gnitro/gnitro/internal/generator/sandbox"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// Generator is safe for concurrent use, and needs no closing.
type Generator struct {
	source []byte
	field  *field.Field
	wires  int
	inputs *inputs.Table

	sandbox *lazy[sandbox.Module]
}

// Method is how a witness is calculated.
type Method struct {
	// Compiled is set for our compiled program, and clear for wazero.
	Compiled bool
	// Reason says why wazero is used.
	Reason string
}

// String returns "compiled" or "wazero".
func (m Method) String() string {
	if m.Compiled {
		return "compiled"
	}
	return "wazero"
}

// Recognize reports whether a file that begins with these bytes is a .wasm or a graph. Sixteen are enough.
func Recognize(head []byte) bool {
	return bytes.HasPrefix(head, []byte(wasm.Magic[:4])) || bytes.HasPrefix(head, []byte("wtns.graph."))
}

// Open reads what a generator says of itself, and compiles nothing. It keeps data.
func Open(data []byte) (*Generator, error) {
	g := &Generator{source: data, sandbox: newLazy[sandbox.Module]()}
	if err := g.openWasm(); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Generator) openWasm() error {
	module, err := wasm.Parse(g.source)
	if errors.Is(err, wasm.ErrCircom1) {
		return fmt.Errorf("unsupported .wasm: %w. Build the circuit with circom 2, or calculate its witness with snarkjs", err)
	} else if err != nil {
		return err
	}
	if g.field, err = fieldOf(module.Prime); err != nil {
		return err
	}
	signals := make([]inputs.Signal, len(module.Inputs))
	for i, s := range module.Inputs {
		signals[i] = inputs.Signal{Hash: s.Hash, Offset: s.Offset, Size: s.Size}
	}
	g.wires = module.Wires
	g.inputs, err = inputs.NewTable(g.field, signals, module.InputCount)
	return err
}

// Load is Open with the result of Compiled, which it keeps too. Both must be aligned to 8 bytes. If compiled is nil
// or of another version, the generator is as Open leaves it.
func Load(source, _ []byte) (*Generator, error) { return Open(source) }

// Curve returns the curve whose scalars the wires are.
func (g *Generator) Curve() *curve.Info { return g.field.Curve }

// Wires counts the wires, with wire 0.
func (g *Generator) Wires() int { return g.wires }

// Source returns the .wasm or the graph.
func (g *Generator) Source() []byte { return g.source }

// Compile prepares for many witnesses. It fails only for a damaged file, or if it is cancelled, after which it
// can be called again. A .wasm that cannot be compiled is made ready for wazero, and Method says why.
func (g *Generator) Compile(ctx context.Context) error {
	_, err := g.sandbox.get(ctx, g.newSandbox)
	return err
}

func (g *Generator) newSandbox(ctx context.Context) (*sandbox.Module, error) {
	module, err := sandbox.Compile(ctx, g.source)
	if err != nil {
		return nil, fmt.Errorf("the .wasm is damaged or cannot be run: %w", err)
	}
	return module, nil
}

// Compiled returns what Load takes, or nil if there is no compiled program.
func (g *Generator) Compiled() []byte { return nil }

// Method says how the next witness would be calculated, with no log.
func (g *Generator) Method() Method { return Method{Reason: "there is no compiler"} }
