package cli

import (
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/gnarkfile"
)

func proveCommand() *cobra.Command {
	var (
		j                   job
		outPath, publicPath path
	)
	command := &cobra.Command{
		Use:   "prove --circuit FILE --key FILE --witness FILE --out FILE",
		Short: "Make a Groth16 proof of a gnark circuit, on the GPU or the CPU",
		Long: `Make a Groth16 proof of a gnark circuit, on the GPU or the CPU.

The files are gnark's own, and the curve comes from them. The back end, the
device and the time of each stage go to stderr. Nothing is written on failure.

Exit codes: 0 success, 1 failure or an invalid proof, 2 usage error.`,
		DisableFlagsInUseLine: true,
	}
	j.addFlags(command)
	requirePath(command, &outPath, "out", "where to write the proof")
	command.Flags().Var(&publicPath, "public", "where to write the public witness")
	command.Flags().Var(&j.vkPath, "vk", "verifying key: check the proof before writing it")
	backends := addBackendFlags(command.Flags())

	command.RunE = action(func(c *console, _ []string) error {
		if err := checkOutputs([]path{outPath, publicPath}, j.paths()); err != nil {
			return err
		}
		b, err := backends.open(c)
		if err != nil {
			return err
		}
		if err := j.read(c); err != nil {
			return err
		}
		p, err := j.newProver(c, b)
		if err != nil {
			return err
		}
		defer p.Close()
		proof, err := p.Prove(c.timed(), j.witness)
		if err != nil {
			return fmt.Errorf("%s: %w", j.witnessPath, err)
		}
		return j.deliver(c, proof, outPath, publicPath)
	})
	return command
}

// deliver verifies a proof if there is a key to do it with, and then writes it.
func (j *job) deliver(c *console, proof groth16.Proof, outPath, publicPath path) error {
	public, err := j.publicWitness()
	if err != nil {
		return err
	}
	if j.vk != nil {
		if err := c.run(step{"verify", func() error { return groth16.Verify(proof, j.vk, public) }}); err != nil {
			return fmt.Errorf("%s refuses the proof, so the circuit and the two keys do not belong together: %w", j.vkPath, err)
		}
	}
	outputs := []gnarkfile.Output{{Path: string(outPath), Content: proof}}
	if publicPath != "" {
		outputs = append(outputs, gnarkfile.Output{Path: string(publicPath), Content: public})
	}
	return write(c, outputs...)
}

// publicWitness trusts the circuit's count of public inputs over the file's, since a wrong one
// there would publish secrets.
func (j *job) publicWitness() (witness.Witness, error) {
	public, err := j.witness.Public()
	if err != nil {
		return nil, err
	}
	if want, found := j.circuit.GetNbPublicVariables()-1, gnarkfile.Length(public); found != want {
		return nil, fmt.Errorf("%s marks %d values as public, and the circuit has %d", j.witnessPath, found, want)
	}
	return public, nil
}

func write(c *console, outputs ...gnarkfile.Output) error {
	if err := c.run(step{"write", func() error { return gnarkfile.Write(outputs...) }}); err != nil {
		return err
	}
	for _, output := range outputs {
		c.result("wrote %s", output.Path)
	}
	return nil
}
