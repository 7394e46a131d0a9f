package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/prover"
)

// batch is many witnesses of one circuit. Its outPath is a folder.
type batch struct {
	proving
	form    proofform.Form
	entries []batchEntry

	reportGenerator sync.Once
}

func batchCommand() *cobra.Command {
	var b batch
	command := &cobra.Command{
		Use:   "batch [--circuit FILE] --key FILE --out FOLDER WITNESS...",
		Short: "Prove many witnesses with one load of the key",
		Long: `Prove many witnesses with one load of the key.

Each WITNESS is a file, a folder of them, or a quoted pattern such as 'in/*.json'.
For NAME.json, the output folder gets NAME.proof.bin and NAME.public.bin, or .json
or .hex as --format has it. Where witnesses have the same name, as in */input.json,
their folders are repeated in the output folder.

A witness that fails is named, the others are still proved, and the exit code is 1.
Each proof is written as soon as it is made, so Ctrl-C leaves those that are done.
'prove --help' lists the keys, the forms and the hashes.`,
		DisableFlagsInUseLine: true,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the witnesses: files, or a folder of them")
			}
			return nil
		},
		RunE: action(b.run),
	}
	b.addCircuitFlags(command)
	b.addOutputFlags(command, "`folder` for the proofs and their public inputs, which is made if it is missing")
	return command
}

func (b *batch) run(c *console, args []string) error {
	witnesses, err := findWitnesses(args)
	if err != nil {
		return err
	}
	if err := b.open(c); err != nil {
		return err
	}
	on, err := b.backends.open(c)
	if err != nil {
		return err
	}
	if err := b.readAllButKey(c); err != nil {
		return err
	}
	if b.form, err = b.chooseForm(c); err != nil {
		return err
	}
	if b.entries, err = nameOutputs(witnesses, b.outPath, b.form); err != nil {
		return err
	}
	if err := b.prepareOutputs(c); err != nil {
		return err
	}
	if err := b.readLarge(c, on); err != nil {
		return err
	}
	var selfCheck prover.Option
	if b.vk != nil {
		selfCheck = prover.WithVerifyingKey(b.vk)
	}
	p, err := b.newProver(c, on, selfCheck)
	if err != nil {
		return err
	}
	defer p.Close()
	start := time.Now()
	stopped := b.proveAll(c, p)
	return b.summarise(c, time.Since(start), p.VerifyingKey() != nil, stopped)
}

func (b *batch) readAllButKey(c *console) (err error) {
	if err := c.run(step{"read circuit", b.readCircuit}); err != nil {
		return err
	}
	if err := b.checkHints(); err != nil {
		return err
	}
	if b.generator, err = b.findOwnGenerator(c, b.toolchain, cmp.Or(b.keyFile, b.circuitFile), &b.summary); err != nil {
		return err
	}
	return b.readVerifyingKey(c)
}

// proveAll notes each witness's failure in its entry. It stops only for an error that the others would meet too.
func (b *batch) proveAll(c *console, p *prover.Prover) error {
	done, stop := c.showCount("prove", len(b.entries))
	defer stop()
	group, ctx := errgroup.WithContext(c.ctx)
	group.SetLimit(p.Concurrency())
	for i := 0; i < len(b.entries) && ctx.Err() == nil; i++ {
		e := &b.entries[i]
		group.Go(func() error {
			defer done.Add(1)
			files, err := b.prove(ctx, c, p, e)
			if err == nil {
				if err = output.Write(files...); err == nil {
					e.Wrote = []path{e.proof, e.public}
				}
				return err
			}
			if ctx.Err() != nil || isProversFault(err) {
				return cmp.Or(ctx.Err(), err)
			}
			e.Error = err.Error()
			c.printLine("failed", e.Error)
			return nil
		})
	}
	stopped := group.Wait()
	return cmp.Or(stopped, c.ctx.Err())
}

func isProversFault(err error) bool {
	return errors.Is(err, prover.ErrInvalidProof) || errors.Is(err, backend.ErrDeviceLost) || errors.Is(err, backend.ErrNoMemory)
}

// prove returns the files of one witness. Its errors name the witness.
func (b *batch) prove(ctx context.Context, c *console, p *prover.Prover, e *batchEntry) ([]output.File, error) {
	var calculatedBy *format.Generator
	full, err := format.Read(format.Path(string(e.Witness)), "witness", func(f *format.File) (witness.Witness, error) {
		if !b.generator.Takes(f) {
			return decodeWitness(f, b.toolchain, &b.summary)
		}
		calculatedBy = b.generator
		return b.calculate(ctx, c, f)
	})
	if err != nil {
		return nil, e.blame(err)
	}
	proof, err := p.Prove(ctx, full, b.hash.forProver())
	if err != nil {
		return nil, e.blame(calculatedBy.Explain(b.explain(err)))
	}
	files, err := c.proofFiles(b.form, proof, full, e.proof, e.public)
	return files, e.blame(err)
}

// witnessesToCompile is the number of witnesses that a .wasm takes about as long to interpret as to compile.
const witnessesToCompile = 4

func (b *batch) calculate(ctx context.Context, c *console, input *format.File) (witness.Witness, error) {
	if b.showLog {
		ctx = format.LogTo(ctx, logWriter{c})
	} else if len(b.entries) >= witnessesToCompile {
		if err := b.generator.Compile(ctx); err != nil { // Only the first call does any work.
			return nil, err
		}
	}
	ctx = format.ReportMethod(ctx, func(method string) { b.reportGenerator.Do(func() { c.reportGenerator(method) }) })
	return b.generator.Witness(ctx, input, &b.summary)
}

// summarise reports the outcome, and returns an error unless every witness was proved.
func (b *batch) summarise(c *console, took time.Duration, verified bool, stopped error) error {
	var proved, failed int
	for i := range b.entries {
		switch e := &b.entries[i]; {
		case e.Wrote != nil:
			proved++
		case e.Error != "":
			failed++
		default:
			e.Error = "the command stopped before this witness was proved"
		}
	}
	c.reportStage("prove", took)
	c.set("verified", verified)
	c.set("proved", proved)
	c.set("witnesses", b.entries)
	c.result("wrote %d of %d proofs to %s, %.1f a second", proved, len(b.entries), b.outPath, float64(proved)/took.Seconds())
	if proved > 0 && !verified {
		c.warn("the proofs were not verified, and a damaged key or circuit can give invalid ones: pass --vk to check them")
	}
	switch {
	case stopped != nil:
		return fmt.Errorf("stopped with %d of %d witnesses proved: %w", proved, len(b.entries), stopped)
	case failed > 0:
		return fmt.Errorf("%d of %d witnesses failed", failed, len(b.entries))
	}
	return nil
}
