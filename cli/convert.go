package cli

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/proofform"
)

// converting is a proof to read, and where to write it in another form.
type converting struct {
	verifying
	outPath, publicOutPath path
	form                   choice
	force                  *bool

	// Without --vk, vk has only the curve.
	vk    gnarkfile.VerifyingKey
	named *circuit.Summary
	proof format.Proof
	// public is nil where neither the proof nor --public gives the inputs.
	public witness.Witness
}

func convertCommand() *cobra.Command {
	j := converting{form: choice{allowed: proofform.Names()}}
	command := &cobra.Command{
		Use: "convert", Short: "Write a proof in another form", Args: cobra.NoArgs,
		Long: `Write a proof in another form. 'prove --help' lists the forms.

The forms for Ethereum hold the public inputs, so making one from another form
needs --public. With --vk, the proof is verified before it is written.`,
	}
	flags := command.Flags()
	requirePath(command, &j.proofPath, "proof", "proof, in any form that 'prove' writes")
	flags.Var(&j.publicPath, "public", "its public inputs: gnark's binary witness, or JSON")
	flags.Var(&j.form, "format", "`form` to write: "+strings.Join(proofform.Names(), ", ")+" (required)")
	cobra.CheckErr(command.MarkFlagRequired("format"))
	requirePath(command, &j.outPath, "out", "where to write the proof")
	flags.Var(&j.publicOutPath, "public-out", "where to write the public inputs, as that form has them")
	flags.Var(&j.vkPath, "vk", "verifying key: check the proof before writing it")
	flags.Var(&j.circuitPath, "circuit", "with --vk, gnark's constraint system, which has the names that a JSON object goes by")
	j.offset.add(command, "--vk")
	j.hash, j.force = addHashFlag(flags), addForceFlag(command)
	command.RunE = action(func(c *console, _ []string) error { return j.run(c) })
	return command
}

func (j *converting) run(c *console) error {
	form, err := proofform.ByName(j.form.value)
	if err != nil {
		return err
	}
	inputs := []path{j.proofPath, j.publicPath, j.vkPath, j.circuitPath}
	if err := c.checkOutputs([]path{j.outPath, j.publicOutPath}, inputs, keepKeys(*j.force, format.GnarkProof)); err != nil {
		return err
	}
	if err := j.readProof(c); err != nil {
		return err
	}
	if err := j.readInputs(c, form); err != nil {
		return err
	}
	if err := j.checkForm(form); err != nil {
		return err
	}
	if err := j.verify(c, form); err != nil {
		return err
	}
	if j.public == nil {
		data, err := form.EncodeProof(j.proof.Proof.Proof, nil)
		if err != nil {
			return err
		}
		return c.write(c.outputFile(j.outPath, bytes.NewReader(data)))
	}
	files, err := c.proofFiles(form, j.proof.Proof.Proof, j.public, j.outPath, j.publicOutPath)
	if err != nil {
		return err
	}
	return c.write(files...)
}

func (j *converting) readProof(c *console) (err error) {
	if j.vkPath != "" {
		if j.vk, j.named, err = j.readKey(c); err != nil {
			return err
		}
	} else if j.circuitPath != "" {
		return usagef("--circuit goes with --vk")
	}
	j.proof, err = read(c, j.proofPath, "proof", func(f *format.File) (p format.Proof, err error) {
		if j.vkPath != "" {
			return f.Proof(&j.vk)
		}
		p, j.vk.Curve, err = f.ProofWithoutKey()
		return p, err
	})
	return err
}

// readInputs takes the public inputs from --public or from the proof, and fails if they are needed and in neither.
func (j *converting) readInputs(c *console, to proofform.Form) (err error) {
	if j.public = j.proof.Public; j.publicPath == "" {
		if j.public == nil && (to.ForContract || j.publicOutPath != "" || j.vkPath != "") {
			return usagef("%s does not hold its public inputs, so --public is required", j.proofPath)
		}
		return nil
	}
	if j.vkPath != "" {
		j.public, err = j.readPublicFile(c, &j.vk, j.named)
	} else {
		j.public, err = read(c, j.publicPath, "public inputs", func(f *format.File) (witness.Witness, error) {
			if f.IsJSONObject() {
				return nil, fmt.Errorf("%s is a JSON object: add --vk, or give the values as a JSON array", j.publicPath)
			}
			return f.Public(&j.vk, nil)
		})
	}
	if err != nil {
		return err
	}
	return j.checkSameInputs(j.proof, j.public)
}

func (j *converting) checkForm(to proofform.Form) (err error) {
	var inputs []string
	if j.public != nil {
		if inputs, err = circomfile.PublicInputs(j.public); err != nil {
			return err
		}
	}
	return to.Check(j.vk.Curve.ID, len(inputs), j.proof.Commitments)
}

// verify uses a contract's hash if either form is for one. A proof's hash to field cannot be converted, so
// without a key it warns where that may be the wrong one.
func (j *converting) verify(c *console, to proofform.Form) error {
	fromContract := j.proof.Public != nil
	if fromContract || to.ForContract {
		if err := j.hash.forContract(j.proof.Commitments); err != nil {
			return err
		}
	}
	c.set("verified", false)
	if j.vkPath == "" {
		if to.ForContract && !fromContract && j.proof.Commitments > 0 {
			c.warn("a contract accepts this proof only if it was made with that contract's --hash-to-field: pass --vk to check it")
		}
		return nil
	}
	if err := j.hash.choose(j.vk.Curve.ID); err != nil {
		return err
	}
	if err := j.check(&j.vk, j.proof, j.public); err != nil {
		return fmt.Errorf("the proof is invalid: %w", err)
	}
	c.set("verified", true)
	return nil
}
