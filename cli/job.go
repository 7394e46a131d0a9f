package cli

import (
	"context"
	"fmt"

	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/prover"
)

// job is the files that a proof is made from.
type job struct {
	inputs
	witnessPath path
	solver      *string
	showValues  *bool
	hash        hashFlag

	witness witness.Witness
}

func (j *job) addFlags(command *cobra.Command) {
	command.Flags().Var(&j.circuitPath, "circuit", "gnark constraint system (required unless the key is prepared)")
	requirePath(command, &j.keyPath, "key", "proving key: compressed, raw, dump or prepared")
	requirePath(command, &j.witnessPath, "witness", "full witness: binary or JSON")
	j.addSkipFlag(command)
	j.solver = addChoice(command.Flags(), "solver", "auto compiles the circuit where it can", "auto", "gnark")
	j.showValues = command.Flags().Bool("show-values", false, "show secret wire values when a constraint is not satisfied")
	j.hash = addHashFlag(command.Flags(), "gnark", "keccak256", "sha256")
}

func (j *job) paths() []path { return []path{j.circuitPath, j.keyPath, j.witnessPath, j.vkPath} }

// readSmall reads all but the key, so that a mistake here does not wait for that.
func (j *job) readSmall(c *console) error {
	if err := c.run(step{"read circuit", j.readCircuit}); err != nil {
		return err
	}
	if err := j.checkHints(); err != nil {
		return err
	}
	if err := c.run(step{"read witness", func(context.Context) (err error) {
		j.witness, err = gnarkfile.ReadFullWitness(string(j.witnessPath), &j.summary)
		return err
	}}); err != nil {
		return err
	}
	return j.readVerifyingKey()
}

func (j *job) readLarge(c *console, b backend.Backend) error {
	if j.prepared == nil {
		return c.run(step{"read key", func(ctx context.Context) error { return j.readKey(ctx, b, !j.skipChecks) }})
	}
	if !j.prepared.Checked() && !j.skipChecks {
		c.report("warning", fmt.Sprintf("%s was prepared with --skip-key-check, so its points are unchecked", j.keyPath))
	}
	if stale := j.prepared.Solver().Stale(); stale != nil {
		c.report("warning", fmt.Sprintf("compiling the solver of %s again, since %v: prepare it again to start faster", j.keyPath, stale))
	}
	return nil
}

// newProver also reports the solver.
func (j *job) newProver(c *console, b backend.Backend) (p *prover.Prover, err error) {
	opts := []prover.Option{prover.WithBackend(b)}
	if *j.solver == "gnark" {
		opts = append(opts, prover.WithGnarkSolver())
	}
	if *j.showValues {
		opts = append(opts, prover.WithValuesInErrors())
	}
	if err := c.run(step{"load", func(context.Context) (err error) {
		if j.prepared != nil {
			p, err = prover.Open(string(j.keyPath), opts...)
		} else {
			p, err = prover.New(j.circuit, j.key, opts...)
		}
		return j.blame(err)
	}}); err != nil {
		return nil, err
	}
	solver := "compiled"
	if why := p.WhyGnarkSolver(); why != nil {
		solver = "gnark's, because " + why.Error()
	}
	c.report("solver", solver)
	c.set("solver", solver)
	return p, nil
}
