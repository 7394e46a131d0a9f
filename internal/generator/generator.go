// Package generator turns a circom circuit's input.json into its wires. Its source is the circuit's .wasm, or a graph
// of circom-witnesscalc. It compiles that into a program for many witnesses, interprets a .wasm for a single one, and
// runs a .wasm in wazero where it can do neither.
package generator

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/graph"
	"github.com/gnitro/gnitro/internal/generator/inputs"
	"github.com/gnitro/gnitro/internal/generator/program"
	"github.com/gnitro/gnitro/internal/generator/sandbox"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// Generator is safe for concurrent use, and needs no closing.
type Generator struct {
	source []byte
	field  *field.Field
	wires  int
	inputs *inputs.Table
	// One of module and graph is set.
	module *wasm.Module
	graph  *graph.Graph

	program *lazy[program.Program]
	sandbox *lazy[sandbox.Module]
}

// Method is how a witness is calculated: by the compiled program, by our interpreter, or else in wazero.
type Method struct {
	Compiled, Interpreted bool
	// Reason says why a slower method stands in. It is empty for the compiled program, and for the interpreter
	// before Compile, which is the fastest for one witness.
	Reason string
}

// String returns "compiled", "interpreted" or "wazero".
func (m Method) String() string {
	switch {
	case m.Compiled:
		return "compiled"
	case m.Interpreted:
		return "interpreted"
	}
	return "wazero"
}

// Recognize reports whether a file that begins with these bytes is a .wasm or a graph. Sixteen are enough.
func Recognize(head []byte) bool {
	return bytes.HasPrefix(head, []byte(wasm.Magic[:4])) || bytes.HasPrefix(head, []byte(graph.Magic))
}

// Open reads what a generator says of itself, and compiles nothing. It keeps data.
func Open(data []byte) (*Generator, error) {
	g := &Generator{source: data, program: newLazy[program.Program](), sandbox: newLazy[sandbox.Module]()}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte(graph.Magic)):
		err = g.openGraph()
	case Recognize(data):
		err = g.openWasm()
	default:
		err = errors.New("it is not a witness generator: expected circom's .wasm, or a graph of circom-witnesscalc in version 001 or 002")
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Generator) openGraph() (err error) {
	if g.graph, err = graph.Parse(g.source); err != nil {
		return err
	}
	if g.field, err = fieldOf(g.graph.Prime); err != nil {
		return err
	}
	g.wires = g.graph.Wires()
	if g.inputs, err = inputs.NewTable(g.field, g.graph.Signals, g.graph.InputCount); err != nil {
		return fmt.Errorf("the witness graph cannot be used: %w", err)
	}
	return nil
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
	g.module, g.wires = module, module.Wires
	if g.inputs, err = inputs.NewTable(g.field, signals, module.InputCount); err != nil {
		return fmt.Errorf("the .wasm cannot be used: %w", err)
	}
	return nil
}

// Load is Open with the result of Compiled, which it keeps too. Both must be aligned to 8 bytes. If compiled is nil
// or of another version, the generator is as Open leaves it.
func Load(source, compiled []byte) (*Generator, error) {
	g, err := Open(source)
	if err != nil || len(compiled) == 0 {
		return g, err
	}
	p, err := program.Decode(g.field, compiled)
	switch {
	case errors.Is(err, program.ErrVersion):
	case err != nil:
		return nil, fmt.Errorf("the compiled witness generator is damaged: %w", err)
	case p.Wires() != g.wires || p.Inputs() != g.inputs.Count():
		return nil, fmt.Errorf("the compiled witness generator has %d inputs and %d wires, and its source has %d and %d",
			p.Inputs(), p.Wires(), g.inputs.Count(), g.wires)
	default:
		g.program.set(p, nil)
	}
	return g, nil
}

// Curve returns the curve whose scalars the wires are.
func (g *Generator) Curve() *curve.Info { return g.field.Curve }

// Wires counts the wires, with wire 0.
func (g *Generator) Wires() int { return g.wires }

// Source returns the .wasm or the graph.
func (g *Generator) Source() []byte { return g.source }
