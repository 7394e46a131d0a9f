package cli

import (
	"context"
	"fmt"

	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
)

// witnessFile is a witness, or a circom circuit's input.json with the generator that calculates one from it.
type witnessFile struct {
	witnessPath, generatorPath path
	// onlyInputs is set where the command takes an input.json and no other witness.
	onlyInputs bool
	showLog    bool

	// input and generator are nil unless the witness has to be calculated.
	input     *format.File
	generator *format.Generator
	witness   witness.Witness
}

const generatorUsage = "circom's .wasm or a circom-witnesscalc graph"

func (w *witnessFile) addGeneratorFlags(command *cobra.Command) {
	command.Flags().Var(&w.generatorPath, "generator", generatorUsage+", with which the witness may be an input.json")
	w.addLogFlag(command)
}

func (w *witnessFile) addLogFlag(command *cobra.Command) {
	command.Flags().BoolVar(&w.showLog, "log", false, "print a circom circuit's log statements to stderr: slower, and they may show secret values")
}

// readGenerator keeps the file open, since a prepared file's generator is used in place.
func (c *console) readGenerator(p path) (*format.Generator, error) {
	f, err := c.open(p, "witness generator")
	if err != nil {
		return nil, err
	}
	return f.Generator()
}

// findGenerator returns the one at p, or else the one that holder has, or nil. holder is the file of the circuit.
func (c *console) findGenerator(p path, holder *format.File, of *circuit.Summary) (g *format.Generator, err error) {
	if p != "" {
		if g, err = c.readGenerator(p); err != nil {
			return nil, err
		}
		return g, holder.Blame(g.Fits(of))
	}
	if holder.Kind != format.Prepared {
		return nil, nil
	}
	bundle, err := holder.Bundle()
	if err != nil {
		return nil, err
	}
	g, err = bundle.Generator()
	return g, holder.Blame(err)
}

// readWitness reads a witness that needs no generator, and leaves an input.json to calculate. holder is the
// file of the circuit.
func (w *witnessFile) readWitness(c *console, toolchain *format.Toolchain, holder *format.File, of *circuit.Summary) error {
	g, err := w.findOwnGenerator(c, toolchain, holder, of)
	if err != nil {
		return err
	}
	f, err := c.open(w.witnessPath, "witness")
	if err != nil {
		return err
	}
	if w.onlyInputs || g.Takes(f) {
		w.input, w.generator = f, g
		return nil
	}
	if w.witness, err = decodeWitness(f, toolchain, of); err != nil {
		return err
	}
	return f.Close()
}

// findOwnGenerator is findGenerator for --generator, which only a circom circuit may have.
func (w *witnessFile) findOwnGenerator(c *console, toolchain *format.Toolchain, holder *format.File, of *circuit.Summary) (*format.Generator, error) {
	if toolchain == format.Circom {
		return c.findGenerator(w.generatorPath, holder, of)
	}
	if w.generatorPath != "" {
		return nil, usageError{holder.Blame(format.ErrGeneratorForGnark)}
	}
	return nil, nil
}

// decodeWitness is for a file that no generator takes.
func decodeWitness(f *format.File, toolchain *format.Toolchain, of *circuit.Summary) (witness.Witness, error) {
	w, err := toolchain.Witness(f, of)
	if err != nil && toolchain == format.Circom && f.Kind == format.JSONObject {
		return nil, fmt.Errorf("%w: pass the circuit's .wasm as --generator", err)
	}
	return w, err
}

// calculating is a step that runs work, which calculates a witness with w.generator. The step reports the method.
func (w *witnessFile) calculating(c *console, work func(context.Context) error) step {
	return step{"calculate witness", func(ctx context.Context) error {
		if w.generator.Stale {
			c.report("warning", "another release has compiled the prepared file's witness generator: prepare it again to start faster")
		}
		if w.showLog {
			ctx = format.LogTo(ctx, logWriter{c})
		}
		if err := work(format.ReportMethod(ctx, c.reportGenerator)); err != nil {
			return err
		}
		return w.input.Close()
	}}
}

// calculateWitness is the step that sets w.witness from an input.json.
func (w *witnessFile) calculateWitness(c *console, of *circuit.Summary) step {
	return w.calculating(c, func(ctx context.Context) (err error) {
		w.witness, err = w.generator.Witness(ctx, w.input, of)
		return err
	})
}

func (c *console) reportGenerator(method string) {
	c.report("generator", method)
	c.set("generator", method)
}
