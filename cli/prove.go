package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
	"github.com/gnitro/gnitro/prover"
)

// proving is a job and where its results go.
type proving struct {
	job
	outPath, publicPath path
	format              *string // Empty for the key's own.
	backends            backendFlags
	force               *bool
}

func proveCommand() *cobra.Command {
	var j proving
	command := &cobra.Command{
		Use: `prove [--circuit FILE] --key FILE --witness FILE --out FILE
  prove circuit.zkey witness.wtns proof.json public.json
  prove verification_key.json public.json proof.json`,
		Short: "Make a Groth16 proof of a gnark or a circom circuit, on the GPU or the CPU",
		Long: `Make a Groth16 proof of a gnark or a circom circuit, on the GPU or the CPU.

The files are gnark's or circom's own, or one from 'prove prepare', and the curve
comes from them. The back end, the device and the time of each stage go to
stderr, except in the second form, which is rapidsnark's and as silent. Nothing
is written on failure. A file named - is standard input or standard output.
The third form is rapidsnark's verifier.

A file that holds gnark's keys and circuit one after another, perhaps behind a
header, goes in --key with no --circuit. Its verifying key checks the proof.

A circom circuit's witness may be its input.json, with --generator or with a file
that was prepared with one. 'prove batch' proves many witnesses at once.

Forms of the proof:
  compressed, raw    gnark's binary; the first is the default for a gnark key
  snarkjs            proof.json and public.json; the default for a circom key
  calldata, json     for the contract from 'prove solidity'; they hash with keccak256
  snarkjs-calldata   for the contract from 'snarkjs zkey export solidityverifier'

Hashes to field, for a circuit with commitments:
  gnark              gnark's default
  keccak256, sha256  for the contract from 'prove solidity'
  recursion-CURVE    for std/recursion/groth16 in an outer circuit on CURVE, which
                     is bn254, bls12_381, bls12_377 or bw6_761

Exit codes: 0 success, 1 failure or an invalid proof, 2 usage error.`,
		DisableFlagsInUseLine: true,
		Args:                  acceptRapidsnark,
	}
	j.addFlags(command)
	j.addOutputFlags(command, "where to write the proof")
	command.Flags().Var(&j.publicPath, "public", "where to write the public inputs")

	command.RunE = action(func(c *console, args []string) error {
		if isVerifierLine(args) {
			return c.verifyAsRapidsnark(args)
		}
		if len(args) > 0 {
			return c.dropIn(args, j.rapidsnarkPaths(), false, j.runForCircom)
		}
		return j.run(c)
	})
	return command
}

func (j *proving) addOutputFlags(command *cobra.Command, outUsage string) {
	requirePath(command, &j.outPath, "out", outUsage)
	formats := &choice{allowed: proofform.Names()}
	command.Flags().Var(formats, "format", "`form` of the proof: "+strings.Join(proofform.Names(), ", "))
	j.force = addForceFlag(command)
	command.Flags().Var(&j.vkPath, "vk", "verifying key: check the proof before writing it")
	j.format, j.backends = &formats.value, addBackendFlags(command.Flags())
}

func (j *proving) run(c *console) error {
	if err := c.checkOutputs([]path{j.outPath, j.publicPath}, j.paths(), keepKeys(*j.force, format.GnarkProof)); err != nil {
		return err
	}
	if err := j.open(c); err != nil {
		return err
	}
	b, err := j.backends.open(c)
	if err != nil {
		return err
	}
	if err := j.readSmall(c); err != nil {
		return err
	}
	form, err := j.chooseForm(c)
	if err != nil {
		return err
	}
	var p *prover.Prover
	defer func() { p.Close() }()
	if err := j.whileCalculating(c, func() (err error) {
		if err := j.readLarge(c, b); err != nil {
			return err
		}
		p, err = j.newProver(c, b)
		return err
	}); err != nil {
		return err
	}
	var proof groth16.Proof
	var hints []solver.HintCalls
	if err := c.run(step{"prove", func(ctx context.Context) (err error) {
		if !c.quiet {
			ctx = solver.ReportHints(ctx, func(calls []solver.HintCalls) { hints = calls })
		}
		proof, err = p.Prove(ctx, j.witness, j.hash.forProver())
		return err
	}}); err != nil {
		return fmt.Errorf("%s: %w", j.witnessPath, j.generator.Explain(j.explain(err)))
	}
	c.reportHints(hints)
	return j.deliver(c, form, proof)
}

// chooseForm also chooses the hash to field, which depends on the form.
func (j *proving) chooseForm(c *console) (proofform.Form, error) {
	f, err := proofform.Choose(*j.format, j.toolchain.SnarkjsProofs)
	if err != nil {
		return f, err
	}
	if j.toolchain.SnarkjsProofs && f.Name == proofform.Calldata {
		c.report("note", "this form fits the contract from 'prove solidity'. For snarkjs's contract, use --format "+proofform.SnarkjsCalldata)
	}
	commitments := len(j.summary.Commitments)
	if err := j.hash.forForm(f, commitments); err != nil {
		return f, err
	}
	if fieldhash.IsRecursion(j.hash.name()) && commitments > 1 {
		c.warn("gnark's std/recursion/groth16 takes one commitment, and the circuit has %d", commitments)
	}
	if err := j.hash.choose(j.summary.Curve.ID); err != nil {
		return f, err
	}
	return f, f.Check(j.summary.Curve.ID, j.summary.Public-1, commitments)
}

// deliver verifies a proof with j.vk, and then writes it. The prover has done so with a bundle's own key.
func (j *proving) deliver(c *console, f proofform.Form, proof groth16.Proof) error {
	public, err := j.witness.Public()
	if err != nil {
		return err
	}
	if j.vk != nil {
		if err := c.run(step{"verify", func(context.Context) error {
			return groth16.Verify(proof, j.vk, public, j.hash.forVerifier())
		}}); err != nil {
			return fmt.Errorf("%s refuses the proof, so the circuit and the two keys do not belong together: %w", j.vkName(), err)
		}
	}
	verified := j.vk != nil || j.ownVerifyingKey() != nil
	c.set("verified", verified)
	files, err := c.proofFiles(f, proof, j.witness, j.outPath, j.publicPath)
	if err != nil {
		return err
	}
	if err := c.write(files...); err != nil {
		return err
	}
	if !verified {
		c.warn("the proof was not verified, and a damaged key or circuit can give an invalid one: pass --vk to check it")
	}
	return nil
}
