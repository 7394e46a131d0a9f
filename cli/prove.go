package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/ethereum"
	"github.com/gnitro/gnitro/internal/gnarkfile"
)

// proving is a job and where its results go.
type proving struct {
	job
	outPath, publicPath path
	format              *string // Empty for the key's own.
	backends            backendFlags
}

const snarkjsFormat = "snarkjs"

func proveCommand() *cobra.Command {
	var j proving
	command := &cobra.Command{
		Use: `prove [--circuit FILE] --key FILE --witness FILE --out FILE
  prove circuit.zkey witness.wtns proof.json public.json`,
		Short: "Make a Groth16 proof of a gnark or a circom circuit, on the GPU or the CPU",
		Long: `Make a Groth16 proof of a gnark or a circom circuit, on the GPU or the CPU.

The files are gnark's or circom's own, or one from 'prove prepare', and the curve
comes from them. The back end, the device and the time of each stage go to
stderr, except in the second form, which is rapidsnark's and as silent. Nothing
is written on failure.

Exit codes: 0 success, 1 failure or an invalid proof, 2 usage error.`,
		DisableFlagsInUseLine: true,
		Args:                  acceptRapidsnark,
	}
	j.addFlags(command)
	requirePath(command, &j.outPath, "out", "where to write the proof")
	formats := &choice{allowed: []string{"compressed", "raw", snarkjsFormat, "calldata", "json"}}
	command.Flags().Var(formats, "format", "of the proof: by default compressed, or snarkjs for a circom key. "+
		"The last two are for Ethereum, and hash with keccak256")
	command.Flags().Var(&j.publicPath, "public", "where to write the public inputs")
	command.Flags().Var(&j.vkPath, "vk", "verifying key: check the proof before writing it")
	j.format, j.backends = &formats.value, addBackendFlags(command.Flags())

	command.RunE = action(func(c *console, args []string) error {
		if len(args) > 0 {
			return j.dropIn(c, args, false)
		}
		return j.run(c)
	})
	return command
}

func (j *proving) run(c *console) error {
	if err := cmp.Or(checkOutputs([]path{j.outPath, j.publicPath}, j.paths()), j.checkKind()); err != nil {
		return err
	}
	b, err := j.backends.open(c)
	if err != nil {
		return err
	}
	defer j.close()
	if err := j.readSmall(c); err != nil {
		return err
	}
	if err := j.checkFormat(); err != nil {
		return err
	}
	if err := j.readLarge(c, b); err != nil {
		return err
	}
	p, err := j.newProver(c, b)
	if err != nil {
		return err
	}
	defer p.Close()
	var proof groth16.Proof
	if err := c.run(step{"prove", func(ctx context.Context) (err error) {
		proof, err = p.Prove(ctx, j.witness, j.hash.forProver())
		return err
	}}); err != nil {
		return fmt.Errorf("%s: %w", j.witnessPath, j.explain(err))
	}
	return j.deliver(c, proof)
}

func (j *proving) forEthereum() bool { return *j.format == "calldata" || *j.format == "json" }

// checkFormat settles the default. It gives a proof for Ethereum the hash that 'prove solidity' gives the contract.
func (j *proving) checkFormat() error {
	if j.summary.Circom {
		*j.format = cmp.Or(*j.format, snarkjsFormat)
	}
	switch *j.format = cmp.Or(*j.format, "compressed"); {
	case *j.format == snarkjsFormat && len(j.summary.Commitments) > 0:
		return circomfile.ErrCommitments
	case *j.format == snarkjsFormat:
		return circomfile.CheckCurve(j.summary.Curve.ID)
	case !j.forEthereum():
		return nil
	}
	if !j.hash.flag.Changed {
		*j.hash.name = "keccak256"
	} else if j.hash.hasher() == nil && len(j.summary.Commitments) > 0 {
		return usagef("no Solidity verifier has gnark's default hash to field: choose keccak256 or sha256")
	}
	return ethereum.Check(j.summary.Curve.ID, j.summary.Public-1, len(j.summary.Commitments))
}

// deliver verifies a proof if there is a key to do it with, and then writes it.
func (j *proving) deliver(c *console, proof groth16.Proof) error {
	public, err := j.witness.Public()
	if err != nil {
		return err
	}
	if j.vk != nil {
		if err := c.run(step{"verify", func(context.Context) error {
			return groth16.Verify(proof, j.vk, public, j.hash.forVerifier())
		}}); err != nil {
			return fmt.Errorf("%s refuses the proof, so the circuit and the two keys do not belong together: %w", j.vkPath, err)
		}
	}
	c.set("verified", j.vk != nil)
	content, err := j.encode(proof, public)
	if err != nil {
		return err
	}
	outputs := []gnarkfile.Output{{Path: string(j.outPath), Content: content}}
	if j.publicPath != "" {
		if content = public; *j.format == snarkjsFormat {
			text, err := circomfile.EncodePublic(public)
			if err != nil {
				return err
			}
			content = bytes.NewReader(text)
		}
		outputs = append(outputs, gnarkfile.Output{Path: string(j.publicPath), Content: content})
	}
	return write(c, outputs...)
}

func (j *proving) encode(proof groth16.Proof, public witness.Witness) (io.WriterTo, error) {
	switch *j.format {
	case "compressed":
		return proof, nil
	case snarkjsFormat:
		text, err := circomfile.EncodeProof(proof)
		return bytes.NewReader(text), err
	case "raw":
		var raw bytes.Buffer
		_, err := proof.WriteRawTo(&raw)
		return &raw, err
	}
	call, err := ethereum.NewCall(proof, public)
	if err != nil || *j.format == "calldata" {
		return call.Calldata(), err
	}
	return call.JSON()
}
