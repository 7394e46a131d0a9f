package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/prover"
)

// job is the files that a proof is made from.
type job struct {
	circuitPath, keyPath, witnessPath, vkPath path
	solver                                    *string
	showValues                                *bool

	curve   curve.Info
	circuit constraint.ConstraintSystem
	key     groth16.ProvingKey
	witness witness.Witness
	vk      groth16.VerifyingKey // Nil without --vk.
}

func (j *job) addFlags(command *cobra.Command) {
	requirePath(command, &j.circuitPath, "circuit", "gnark constraint system")
	requirePath(command, &j.keyPath, "key", "proving key: compressed, raw or dump")
	requirePath(command, &j.witnessPath, "witness", "full witness in gnark's binary form")
	j.solver = addChoice(command.Flags(), "solver", "auto compiles the circuit where it can", "auto", "gnark")
	j.showValues = command.Flags().Bool("show-values", false, "show secret wire values when a constraint is not satisfied")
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
	if err := c.run(step{"load", func() (err error) {
		p, err = prover.New(j.circuit, j.key, opts...)
		return err
	}}); err != nil {
		return nil, err
	}
	if why := p.WhyGnarkSolver(); why != nil {
		c.report("solver", "gnark's, because "+why.Error())
	} else {
		c.report("solver", "compiled")
	}
	return p, nil
}

func (j *job) paths() []path { return []path{j.circuitPath, j.keyPath, j.witnessPath, j.vkPath} }

func (j *job) readCircuit() (err error) {
	j.circuit, j.curve, err = gnarkfile.ReadCircuit(string(j.circuitPath))
	return err
}

// read takes the key last, so that a mistake in a small file does not wait for it.
func (j *job) read(c *console) error {
	return c.run(
		step{"read circuit", j.readCircuit},
		step{"read witness", func() (err error) {
			j.witness, err = gnarkfile.ReadWitness(string(j.witnessPath), j.curve)
			return err
		}},
		step{"", func() (err error) {
			if j.vkPath == "" {
				return nil
			}
			if j.vk, _, err = gnarkfile.ReadVerifyingKey(string(j.vkPath)); err == nil && j.vk.CurveID() != j.curve.ID {
				return fmt.Errorf("%s is on %s, and the circuit on %s", j.vkPath, j.vk.CurveID(), j.curve.ID)
			}
			return err
		}},
		step{"read key", func() (err error) {
			j.key, err = gnarkfile.ReadProvingKey(string(j.keyPath), j.curve)
			return err
		}},
	)
}

// checkOutputs refuses, before any work is done, an output that cannot be written or that would
// replace an input or another output. Empty paths are flags that were not given.
func checkOutputs(outputs, inputs []path) error {
	for i, output := range outputs {
		if output == "" {
			continue
		}
		if _, err := os.Stat(filepath.Dir(string(output))); err != nil {
			return fmt.Errorf("write %s: %w", output, err)
		}
		if info, err := os.Stat(string(output)); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("write %s: it is not a regular file", output)
		}
		for _, other := range append(outputs[:i:i], inputs...) {
			if other != "" && samePlace(string(output), string(other)) {
				return usagef("writing %s would replace %s", output, other)
			}
		}
	}
	return nil
}

// samePlace sees through links, and holds for files that do not exist yet.
func samePlace(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
