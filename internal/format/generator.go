package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/support/arguments"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Generator is a circom circuit's witness generator, with where it came from. It is safe for concurrent use.
type Generator struct {
	*generator.Generator
	// Stale holds where another release has compiled a prepared file's .wasm, so that the result is not used.
	// It never holds for a graph, which is then compiled again for its first witness.
	Stale bool

	name string // What messages call it.
	// declined is a prepared file's record of why its .wasm could not be compiled.
	declined string
}

// ErrGeneratorForGnark is the error for a generator beside gnark's key.
var ErrGeneratorForGnark = errors.New("a witness generator from circom goes with a circom key, and this one is gnark's")

const unnamedGenerator = "the witness generator"

var generatorRole = role{
	name: "witness generator", kinds: []Kind{Wasm, WitnessGraph}, expected: "it starts neither as a .wasm file nor as a witness graph",
}

// Generator reads a .wasm or a graph, or takes the one out of a prepared file. It compiles nothing, and the
// result is valid until Close.
func (f *File) Generator() (*Generator, error) {
	if f.Kind != Prepared {
		return f.SourceGenerator()
	}
	b, err := f.Bundle()
	if err != nil {
		return nil, err
	}
	g, err := b.Generator()
	if err == nil && g == nil {
		err = errors.New("it was prepared with no witness generator")
	}
	return g, f.Blame(err)
}

// SourceGenerator reads a .wasm or a graph. Neither is mapped, so the result outlives Close.
func (f *File) SourceGenerator() (*Generator, error) {
	if f.Kind == Unknown {
		return nil, f.blame(generatorRole, generatorRole.refuse(Unknown))
	}
	opened, err := decode(f, generatorRole, generator.Open)
	if err != nil {
		return nil, err
	}
	return &Generator{Generator: opened, name: cmp.Or(f.Name, unnamedGenerator)}, nil
}

// Generator returns that of a prepared file, in place, or nil where the file has none.
func (b *Bundle) Generator() (*Generator, error) {
	if b.Prepared == nil {
		return nil, nil
	}
	return PreparedGenerator(b.Prepared)
}

// PreparedGenerator is Bundle.Generator.
func PreparedGenerator(file *prepared.File) (*Generator, error) {
	stored, err := file.Generator()
	if stored == nil {
		return nil, err
	}
	loaded, err := generator.Load(stored.Source, stored.Program)
	if err != nil {
		return nil, fmt.Errorf("its witness generator: %w", err)
	}
	g := &Generator{Generator: loaded, Stale: stored.Program != nil && !loaded.Method().Compiled, name: unnamedGenerator, declined: stored.Declined}
	return g, g.Fits(&file.Circuit)
}

// Fits fails unless the generator can be that of a key's or a .r1cs file's circuit.
func (g *Generator) Fits(c *circuit.Summary) error {
	if g.Curve().ID == c.Curve.ID && g.Wires() == c.Wires {
		return nil
	}
	return fmt.Errorf("%w: %s calculates %d wires on %s, and %d on %s are expected. %s",
		provingkey.ErrMismatch, g.name, g.Wires(), g.Curve().ID, c.Wires, c.Curve.ID, sameBuild)
}

const sameBuild = "Both must come from one circuit, built with the same --prime and the same --O0, --O1 or --O2"

// Explain adds the likely cause where the key or the .r1cs has refused wires that g calculated. Other errors pass
// unchanged, and all do if g is nil.
func (g *Generator) Explain(err error) error {
	if g == nil {
		return err
	}
	if _, unsatisfied := gnarktypes.AsUnsatisfied(*g.Curve(), err); !unsatisfied && !errors.Is(err, witness.ErrInvalidWitness) {
		return err
	}
	if g.IsGraph() {
		return fmt.Errorf("%w. A graph has no asserts, so either the inputs break a constraint, or %s is another circuit's", err, g.name)
	}
	return fmt.Errorf("%w. No assert failed, so either %s is another circuit's, or it was built without asserts", err, g.name)
}

// IsGraph tells a circom-witnesscalc graph from a .wasm.
func (g *Generator) IsGraph() bool { return identify(g.Source(), 0) == WitnessGraph }

// WhyNotCompiled is for after Compile. It is nil for a compiled generator.
func (g *Generator) WhyNotCompiled() error {
	if m := g.Method(); !m.Compiled {
		return errors.New(cmp.Or(m.Reason, g.declined))
	}
	return nil
}

// Compile prepares for many witnesses. It does not try again where preparing the file has tried in vain.
func (g *Generator) Compile(ctx context.Context) error {
	if g.declined != "" {
		return nil
	}
	if err := g.Generator.Compile(ctx); err != nil {
		return fmt.Errorf("compile %s: %w", g.name, err)
	}
	return nil
}

// Describe names a method, and says why it stands in for a faster one, if it does.
func (g *Generator) Describe(m generator.Method) string {
	if reason := cmp.Or(m.Reason, g.declined); reason != "" && !m.Compiled {
		return fmt.Sprintf("%s, because %s", m, reason)
	}
	return m.String()
}

// Prepare compiles the generator, and returns what a prepared file holds of it. It tries again where an earlier
// file's could not be compiled, since that may have been another release's doing.
func (g *Generator) Prepare(ctx context.Context) (*prepared.Generator, error) {
	afresh := &Generator{Generator: g.Generator, name: g.name}
	if err := stages.Run(ctx, "compile generator", func() error { return afresh.Compile(ctx) }); err != nil {
		return nil, err
	}
	afresh.reportMethod(ctx, g.Method())
	stored := &prepared.Generator{Source: g.Source(), Program: g.Compiled()}
	if stored.Program == nil {
		stored.Declined = g.Method().Reason
	}
	return stored, nil
}

// GeneratorHolder is how the public packages pass a Generator to each other with none of its methods exported.
type GeneratorHolder interface{ held() *Generator }

func (g *Generator) held() *Generator { return g }

// Held returns nil for a holder that is nil.
func Held(h GeneratorHolder) *Generator {
	if arguments.IsNil(h) {
		return nil
	}
	return h.held()
}

// GeneratorHandle makes the struct that embeds it a GeneratorHolder.
type GeneratorHandle struct{ generator *Generator }

// Handle returns one that holds g.
func (g *Generator) Handle() GeneratorHandle { return GeneratorHandle{g} }

func (h GeneratorHandle) held() *Generator { return h.generator }
