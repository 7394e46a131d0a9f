package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/prover"
)

// job is the files that a proof is made from.
type job struct {
	inputs
	witnessFile
	solver     *string
	showValues *bool
	hash       hashFlag
}

func (j *job) addFlags(command *cobra.Command) {
	j.addCircuitFlags(command)
	requirePath(command, &j.witnessPath, "witness", "full witness: gnark's binary, a .wtns, or JSON")
}

// addCircuitFlags adds all but --witness.
func (j *job) addCircuitFlags(command *cobra.Command) {
	command.Flags().Var(&j.circuitPath, "circuit", "gnark's constraint system, unless --key holds it, or circom's .r1cs for better errors")
	requirePath(command, &j.keyPath, "key", "proving key: gnark's, alone or combined with its circuit, a .zkey, or a prepared file")
	j.addGeneratorFlags(command)
	j.addKeyFlags(command)
	j.solver = addChoice(command.Flags(), "solver", "auto compiles the circuit where it can", "auto", "gnark")
	j.showValues = addShowValuesFlag(command)
	j.hash = addHashFlag(command.Flags())
}

func addShowValuesFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("show-values", false, "show secret wire values when a constraint is not satisfied")
}

func (j *job) paths() []path {
	return []path{j.circuitPath, j.keyPath, j.witnessPath, j.generatorPath, j.vkPath}
}

// readSmall reads all but the key, so that a mistake here does not wait for that.
func (j *job) readSmall(c *console) error {
	if err := c.run(step{"read circuit", j.readCircuit}); err != nil {
		return err
	}
	if err := j.checkHints(); err != nil {
		return err
	}
	if err := c.run(step{"read witness", func(context.Context) error {
		return j.readWitness(c, j.toolchain, cmp.Or(j.keyFile, j.circuitFile), &j.summary)
	}}); err != nil {
		return err
	}
	return j.readVerifyingKey(c)
}

// whileCalculating runs load while it calculates the witness of an input.json. The first failure stops both.
func (j *job) whileCalculating(c *console, load func() error) error {
	if j.input == nil {
		return load()
	}
	group, ctx := errgroup.WithContext(c.ctx)
	defer func(outer context.Context) { c.ctx = outer }(c.ctx)
	c.ctx = ctx
	group.Go(load)
	group.Go(func() error { return c.run(j.calculateWitness(c, &j.summary)) })
	return group.Wait()
}

func (j *job) readLarge(c *console, b backend.Backend) error {
	switch {
	case !j.bundled:
		return c.run(step{"read key", func(ctx context.Context) error { return j.readKey(ctx, b, !j.skipChecks) }})
	case j.skipChecks:
	case j.bundle.CheckPoints != nil:
		return c.run(step{"check key", func(ctx context.Context) error { return j.keyFile.Blame(j.bundle.CheckPoints(ctx, b)) }})
	case j.bundle.Unchecked:
		c.warn("%s was prepared with --skip-key-check, so its points are unchecked", j.keyPath)
	}
	if stale := j.bundle.StaleSolver; stale != nil {
		c.report("warning", fmt.Sprintf("compiling the solver of %s again, since %v: prepare it again to start faster", j.keyPath, stale))
	}
	return nil
}

// newProver also reports the solver.
func (j *job) newProver(c *console, b backend.Backend, opts ...prover.Option) (p *prover.Prover, err error) {
	opts = append(opts, prover.WithBackend(b), prover.WithGenerator(nil)) // The command calculates the witness itself.
	if *j.solver == "gnark" {
		opts = append(opts, prover.WithGnarkSolver())
	}
	if *j.showValues {
		opts = append(opts, prover.WithValuesInErrors())
	}
	if j.bundled && j.circuitFile != nil {
		r1cs, err := j.circuitFile.CircomCircuit()
		if err != nil {
			return nil, err
		}
		opts = append(opts, prover.WithR1CSBytes(r1cs.Data))
	}
	if err := c.run(step{"load", func(ctx context.Context) (err error) {
		if j.bundled {
			p, err = prover.OpenBytes(ctx, j.bundle.Data, opts...)
		} else {
			p, err = prover.NewContext(ctx, j.circuit, j.key, opts...)
		}
		return j.blame(err)
	}}); err != nil {
		return nil, err
	}
	if j.toolchain != format.Gnark {
		return p, nil
	}
	solver := "compiled"
	if why := p.WhyGnarkSolver(); why != nil {
		solver = "gnark's, because " + why.Error()
	}
	c.report("solver", solver)
	c.set("solver", solver)
	return p, nil
}
