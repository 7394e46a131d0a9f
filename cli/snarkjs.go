package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/engine"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

// snarkjsCommands are those of snarkjs's that gnitro has, with their short names.
func snarkjsCommands() []*cobra.Command {
	commands := []*cobra.Command{
		group("groth16", "Set up, prove and verify with snarkjs's arguments", "setup, prove, fullprove or verify",
			keyNew("setup"), snarkjsProve("prove"), snarkjsFullProve("fullprove"), snarkjsVerify("verify")),
		group("wtns", "Calculate or check a circom witness with snarkjs's arguments", "calculate or check",
			snarkjsCalculate("calculate"), snarkjsCheck("check")),
		group("powersoftau", "Run phase 1 of a circom ceremony with snarkjs's arguments", "new, contribute, beacon, verify or prepare phase2",
			tauNew("new"), tauContribute("contribute"), tauBeacon("beacon"), tauVerify("verify"),
			group("prepare", "Prepare a .ptau for the next phase", "phase2", tauPrepare("phase2"))),
		group("zkey", "Run phase 2 of a circom ceremony, or export its verifying key, with snarkjs's arguments",
			"new, contribute, beacon, verify or export verificationkey",
			keyNew("new"), keyContribute("contribute"), keyBeacon("beacon"), keyVerifyGroup(),
			group("export", "Export a part of a .zkey", "verificationkey", snarkjsExport("verificationkey"))),
	}
	for _, short := range []*cobra.Command{
		snarkjsProve("g16p"), snarkjsFullProve("g16f"), snarkjsFullProve("g16i"), snarkjsVerify("g16v"),
		snarkjsCalculate("wc"), snarkjsCheck("wchk"), snarkjsExport("zkev"),
		tauNew("ptn"), tauContribute("ptc"), tauBeacon("ptb"), tauVerify("ptv"), tauPrepare("pt2"),
		keyNew("g16s"), keyNew("zkn"), keyContribute("zkc"), keyBeacon("zkb"), keyVerify("zkv"), keyVerify("zkvr"), keyVerifyFrom("zkvi"),
	} {
		short.Hidden = true
		commands = append(commands, short)
	}
	return commands
}

// respell turns spellings of snarkjs's flags into ours, where they would be misread: -name=x as -n with the value
// "ame=x", and -n= as -n with the value "=".
func respell(args []string) []string {
	respelt := append([]string{}, args...) // To cobra, nil would stand for the process's.
	for i, arg := range args {
		switch flag, _, _ := strings.Cut(arg, "="); {
		case arg == "--":
			return respelt
		case flag == "-name" || flag == "-entropy" || flag == "-verbose":
			respelt[i] = "-" + arg
		case arg == "-n=":
			respelt[i] = "--name="
		case arg == "-e=":
			respelt[i] = "--entropy="
		}
	}
	return respelt
}

func group(name, short, choices string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("choose %s", choices) },
	}
	command.AddCommand(members...)
	return command
}

func addVerboseFlag(command *cobra.Command) *bool {
	return command.Flags().BoolP("verbose", "v", false, "report the stages")
}

// snarkjsProving has the flags that `groth16 prove` and `groth16 fullprove` share. Its arguments replace the paths.
func snarkjsProving(command *cobra.Command, j *proving, paths ...*path) *cobra.Command {
	j.keyPath, j.outPath, j.publicPath, j.format = "circuit_final.zkey", "proof.json", "public.json", new(string)
	command.Args = cobra.MaximumNArgs(len(paths))
	command.Flags().Var(&j.circuitPath, "circuit", "the .r1cs, with which an error names the constraint that fails")
	j.solver, j.showValues, j.backends = new(string), addShowValuesFlag(command), addBackendFlags(command.Flags())
	j.force = addForceFlag(command)
	verbose := addVerboseFlag(command)
	command.RunE = action(func(c *console, args []string) error { return c.dropIn(args, paths, *verbose, j.runForCircom) })
	return command
}

func snarkjsProve(name string) *cobra.Command {
	j := new(proving)
	j.witnessPath = "witness.wtns"
	command := &cobra.Command{
		Use: name + " [circuit_final.zkey] [witness.wtns] [proof.json] [public.json]", Short: "Make a proof, check it against the key, and write it",
	}
	j.addGeneratorFlags(command)
	return snarkjsProving(command, j, j.rapidsnarkPaths()...)
}

func snarkjsFullProve(name string) *cobra.Command {
	j := new(proving)
	j.witnessPath, j.generatorPath, j.onlyInputs = "input.json", "circuit.wasm", true
	command := &cobra.Command{
		Use:   name + " [input.json] [circuit.wasm] [circuit_final.zkey] [proof.json] [public.json]",
		Short: "Calculate the witness, make a proof, check it against the key, and write it",
	}
	j.addLogFlag(command)
	return snarkjsProving(command, j, &j.witnessPath, &j.generatorPath, &j.keyPath, &j.outPath, &j.publicPath)
}

func snarkjsVerify(name string) *cobra.Command {
	v := verifying{vkPath: "verification_key.json", publicPath: "public.json", proofPath: "proof.json"}
	command := &cobra.Command{
		Use: name + " [verification_key.json] [public.json] [proof.json]", Short: "Check a proof", Args: cobra.MaximumNArgs(3),
	}
	command.Flags().BoolP("verbose", "v", false, "has no effect")
	command.RunE = action(func(c *console, args []string) error {
		if err := setPaths(args, &v.vkPath, &v.publicPath, &v.proofPath); err != nil {
			return err
		}
		return v.run(c, "OK! The proof is valid")
	})
	return command
}

func snarkjsCalculate(name string) *cobra.Command {
	w, outPath := witnessFile{generatorPath: "circuit.wasm", witnessPath: "input.json"}, path("witness.wtns")
	command := &cobra.Command{
		Use:   name + " [circuit.wasm] [input.json] [witness.wtns]",
		Short: "Calculate a witness with a .wasm, a circom-witnesscalc graph, or a prepared file that holds either", Args: cobra.MaximumNArgs(3),
	}
	w.addLogFlag(command)
	force, verbose := addForceFlag(command), addVerboseFlag(command)
	command.RunE = action(func(c *console, args []string) error {
		return c.dropIn(args, []*path{&w.generatorPath, &w.witnessPath, &outPath}, *verbose, func(c *console) error {
			return w.writeWtns(c, outPath, *force)
		})
	})
	return command
}

func (w *witnessFile) writeWtns(c *console, outPath path, force bool) (err error) {
	if err := c.checkOutputs([]path{outPath}, []path{w.generatorPath, w.witnessPath}, keepKeys(force, format.Wtns)); err != nil {
		return err
	}
	if w.generator, err = c.readGenerator(w.generatorPath); err != nil {
		return err
	}
	if w.input, err = c.open(w.witnessPath, "inputs"); err != nil {
		return err
	}
	var wtns []byte
	if err := c.run(w.calculating(c, func(ctx context.Context) (err error) {
		wtns, err = w.generator.Wtns(ctx, w.input)
		return err
	})); err != nil {
		return err
	}
	defer clear(wtns)
	return c.write(c.outputFile(outPath, bytes.NewReader(wtns)))
}

func snarkjsCheck(name string) *cobra.Command {
	w, circuitPath := witnessFile{witnessPath: "witness.wtns"}, path("circuit.r1cs")
	command := &cobra.Command{
		Use: name + " [circuit.r1cs] [witness.wtns]", Short: "Check that a witness satisfies every constraint", Args: cobra.MaximumNArgs(2),
	}
	w.addGeneratorFlags(command)
	showValues, verbose := addShowValuesFlag(command), addVerboseFlag(command)
	command.RunE = action(func(c *console, args []string) error {
		return c.dropIn(args, []*path{&circuitPath, &w.witnessPath}, *verbose, func(c *console) error {
			return w.check(c, circuitPath, *showValues)
		})
	})
	return command
}

// check gives its verdict in the words that scripts look for in snarkjs's output.
func (w *witnessFile) check(c *console, circuitPath path, showValues bool) error {
	f, err := c.open(circuitPath, "circuit")
	if err != nil {
		return err
	}
	r1cs, err := f.CircomCircuit()
	if err != nil {
		return err
	}
	if err := w.readWitness(c, format.Circom, f, &r1cs.Summary); err != nil {
		return err
	}
	if w.input != nil {
		if err := c.run(w.calculateWitness(c, &r1cs.Summary)); err != nil {
			return err
		}
	}
	err = c.run(step{"check", func(ctx context.Context) error { return engine.CheckCircom(ctx, r1cs, w.witness, showValues) }})
	if errors.Is(err, witness.ErrInvalidWitness) {
		c.set("valid", false)
		return fmt.Errorf("WITNESS IS NOT CORRECT: %s: %w", w.witnessPath, w.generator.Explain(err))
	} else if err != nil {
		return f.Blame(err)
	}
	c.set("valid", true)
	c.quiet = false
	c.result("WITNESS IS CORRECT: it satisfies all %d constraints", r1cs.Rows)
	return nil
}

func snarkjsExport(name string) *cobra.Command {
	// snarkjs writes circuit_vk.json by default, although its help says verification_key.json.
	keyPath, outPath := path("circuit_final.zkey"), path("circuit_vk.json")
	command := &cobra.Command{
		Use: name + " [circuit_final.zkey] [circuit_vk.json]", Short: "Write the verifying key of a .zkey or a prepared file", Args: cobra.MaximumNArgs(2),
	}
	force, verbose := addForceFlag(command), addVerboseFlag(command)
	command.RunE = action(func(c *console, args []string) error {
		return c.dropIn(args, []*path{&keyPath, &outPath}, *verbose, func(c *console) error {
			return c.exportVerifyingKey(keyPath, outPath, *force)
		})
	})
	return command
}

func (c *console) exportVerifyingKey(keyPath, outPath path, force bool) error {
	if err := c.checkOutputs([]path{outPath}, []path{keyPath}, keepKeys(force, format.SnarkjsKey)); err != nil {
		return err
	}
	vk, err := read(c, keyPath, "key", (*format.File).BundledVerifyingKey)
	if err != nil {
		return err
	}
	text, err := circomfile.EncodeVerifyingKey(vk.VerifyingKey)
	if err != nil {
		return fmt.Errorf("%s: %w", keyPath, err)
	}
	return c.write(c.outputFile(outPath, bytes.NewReader(text)))
}
