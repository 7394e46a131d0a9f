package format

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

type (
	logKey    struct{}
	methodKey struct{}
)

// LogTo returns a context in which a generator writes the lines of its circuit's log statements to w.
func LogTo(ctx context.Context, w io.Writer) context.Context {
	return context.WithValue(ctx, logKey{}, w)
}

// ReportMethod returns a context in which calculating a witness, or preparing a generator, ends with a call of
// report, which gets the text of Generator.Describe.
func ReportMethod(ctx context.Context, report func(method string)) context.Context {
	return context.WithValue(ctx, methodKey{}, report)
}

func (g *Generator) reportMethod(ctx context.Context, m generator.Method) {
	if report, ok := ctx.Value(methodKey{}).(func(string)); ok {
		report(g.Describe(m))
	}
}

// Takes reports whether a file that was given as a witness is for the generator, which may be nil: any file
// is that does not have every wire already.
func (g *Generator) Takes(f *File) bool { return g != nil && f.Kind != Wtns && f.Kind != JSONArray }

// Inputs returns the text of an input.json, which is valid until the file is closed. It checks only the file's kind.
func (g *Generator) Inputs(f *File) ([]byte, error) {
	as := role{"circuit's input.json", jsonObjects, "it is no JSON object " + jsonEncodings, witnessLimit(g.Wires())}
	text, err := decode(f, as, func(data []byte) ([]byte, error) {
		if f.Kind == Unknown {
			return nil, errors.New(as.expected)
		}
		return data, nil
	})
	return text, invalidWitness(err)
}

// CalculateWires fills wires from an input.json. Every error that the file is to blame for wraps
// witness.ErrInvalidWitness, and holds no value.
func CalculateWires[F comparable](ctx context.Context, g *Generator, input *File, wires []F) error {
	text, err := g.Inputs(input)
	if err != nil {
		return err
	}
	log, _ := ctx.Value(logKey{}).(io.Writer)
	method, err := generator.Calculate(ctx, g.Generator, text, wires, generator.Options{Log: log})
	switch {
	case errors.Is(err, generator.ErrInput), errors.Is(err, generator.ErrFailed):
		return input.Blame(invalidWitness(err))
	case err != nil:
		return fmt.Errorf("run %s: %w", g.name, err)
	}
	g.reportMethod(ctx, method)
	return nil
}

// Wtns is CalculateWires, and returns a .wtns file.
func (g *Generator) Wtns(ctx context.Context, input *File) ([]byte, error) {
	if g.Curve().ID == ecc.BN254 {
		return calculateWtns(ctx, g, input, curve.BN254.Fr)
	}
	return calculateWtns(ctx, g, input, curve.BLS12381.Fr)
}

func calculateWtns[F comparable](ctx context.Context, g *Generator, input *File, field *curve.Field[F]) ([]byte, error) {
	wires := make([]F, g.Wires())
	defer parallel.Clear(wires)
	if err := CalculateWires(ctx, g, input, wires); err != nil {
		return nil, err
	}
	return circomfile.EncodeWitness(field, wires), nil
}

// Witness is CalculateWires, and returns the full witness of a circuit that the generator fits.
func (g *Generator) Witness(ctx context.Context, input *File, of *circuit.Summary) (witness.Witness, error) {
	if g.Curve().ID == ecc.BN254 {
		return calculateWitness(ctx, g, input, curve.BN254.Fr, of.Public)
	}
	return calculateWitness(ctx, g, input, curve.BLS12381.Fr, of.Public)
}

func calculateWitness[F comparable](ctx context.Context, g *Generator, input *File, field *curve.Field[F], public int) (witness.Witness, error) {
	wires := make([]F, g.Wires())
	defer parallel.Clear(wires)
	if err := CalculateWires(ctx, g, input, wires); err != nil {
		return nil, err
	}
	return circomfile.WitnessOf(field, wires, public)
}
