package cli

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ceremony/mpc"
	"github.com/gnitro/gnitro/internal/format"
)

// phase2Job is a ceremony that starts from a circuit and phase 1.
type phase2Job struct {
	mpc.Ceremony
	inputs
	phase1Paths     []string
	phase1Beacon    hexBytes
	evaluationsPath path
	backends        backendFlags

	firstOfPhase1 *format.File
}

func (j *phase2Job) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(&j.circuitPath, "circuit", "gnark's constraint system")
	flags.StringArrayVar(&j.phase1Paths, "phase1", nil, "a .ptau `file`, gnark's SrsCommons, or repeated, each of gnark's contributions to phase 1")
	flags.Var(&j.phase1Beacon, "phase1-beacon", "the beacon that seals those contributions")
	command.MarkFlagsRequiredTogether("circuit", "phase1")
	j.offset.add(command, "--circuit")
	j.backends = addBackendFlags(flags)
}

func (j *phase2Job) inputPaths(more ...string) []path {
	paths := []path{j.circuitPath, j.evaluationsPath}
	for _, name := range append(more, j.phase1Paths...) {
		paths = append(paths, path(name))
	}
	return paths
}

// start opens the back end while it reads the circuit, which says the ceremony's curve.
func (j *phase2Job) start(c *console) (err error) {
	if j.firstOfPhase1, err = c.open(path(j.phase1Paths[0]), "phase 1"); err != nil {
		return err
	}
	switch unsealed := j.firstOfPhase1.Kind == format.GnarkPhase1; {
	case unsealed && j.phase1Beacon == nil:
		return usagef("%s is %s, so --phase1-beacon is required", j.phase1Paths[0], format.GnarkPhase1)
	case !unsealed && (j.phase1Beacon != nil || len(j.phase1Paths) > 1):
		return usagef("%s is not %s: leave out --phase1-beacon, and give --phase1 once", j.phase1Paths[0], format.GnarkPhase1)
	}
	j.offset.applyTo(c, j.circuitPath)
	if j.circuitFile, err = c.open(j.circuitPath, "circuit"); err != nil {
		return err
	}
	var (
		b       backend.Backend
		opening errgroup.Group
	)
	opening.Go(func() (err error) { b, err = j.backends.open(c); return err })
	err = c.run(step{"read circuit", j.readCircuit})
	if err = cmp.Or(opening.Wait(), err); err != nil {
		return err
	}
	j.Ceremony = mpc.New(b, j.summary.Curve)
	return nil
}

func (j *phase2Job) readPhase1(c *console, size mpc.Size) error {
	if j.phase1Beacon == nil {
		return c.runOn(j.firstOfPhase1, "read phase 1", func(ctx context.Context, f *format.File) error { return j.ReadPhase1(ctx, f, size) })
	}
	if err := c.eachContribution("verify phase 1", j.firstOfPhase1, j.phase1Paths[1:], j.AppendPhase1); err != nil {
		return fmt.Errorf("phase 1, %w", err)
	}
	return c.run(step{"seal phase 1", func(ctx context.Context) error { return j.SealPhase1(ctx, j.phase1Beacon, size) }})
}

func (j *phase2Job) initialize(ctx context.Context) error { return j.Initialize(ctx, j.circuit) }

// verifyAll verifies a whole ceremony, whose first file may be the initial parameters.
func (j *phase2Job) verifyAll(c *console, names []string, forKeys bool) error {
	first, err := c.open(path(names[0]), "file of phase 2")
	if err != nil {
		return err
	}
	file, err := first.GnarkPhase2()
	if err != nil {
		return err
	}
	isInitial := len(file.Challenge) == 0
	if err := j.start(c); err != nil {
		return err
	}
	// Any domain with room for the circuit gives sound keys, so the ceremony's own files say which it has.
	if err := j.readPhase1(c, mpc.Size{Least: max(j.summary.Rows, file.Domain), Cut: true}); err != nil {
		return err
	}
	if j.evaluationsPath != "" {
		err = j.readEvaluations(c)
	} else if forKeys || !isInitial {
		err = c.run(step{"initialise", j.initialize})
	}
	if err != nil {
		return err
	}
	if isInitial {
		if err := c.runOn(first, "check initial", func(ctx context.Context, f *format.File) error { return j.ReadInitial(ctx, j.circuit, f) }); err != nil {
			return err
		}
		first = nil
	}
	return j.appendAll(c, first, names[1:])
}

func (j *phase2Job) readEvaluations(c *console) error {
	f, err := c.open(j.evaluationsPath, "evaluations")
	if err != nil {
		return err
	}
	return c.runOn(f, "read evaluations", func(ctx context.Context, f *format.File) error { return j.ReadEvaluations(ctx, j.circuit, f) })
}

// appendAll verifies contributions to phase 2, and prints their hashes once all have passed.
func (j *phase2Job) appendAll(c *console, first *format.File, rest []string) error {
	var hashes []string
	if err := c.eachContribution("verify", first, rest, func(ctx context.Context, f *format.File) error {
		err := j.Append(ctx, f)
		if err == nil {
			hashes = append(hashes, hex.EncodeToString(j.Hash()))
		}
		return err
	}); err != nil {
		return err
	}
	if len(hashes) == 0 {
		return errors.New("the initial parameters are right, but there is no contribution, so keys from them would not be safe")
	}
	for i, hash := range hashes {
		c.result("contribution %d: hash %s", i+1, hash)
	}
	c.set("contributions", hashes)
	return nil
}

// eachContribution runs a step on first, unless that is nil, and on the other files, of which one is open at a time.
func (c *console) eachContribution(name string, first *format.File, rest []string, verify func(context.Context, *format.File) error) (err error) {
	for f, number := first, 1; f != nil || len(rest) > 0; f, number = nil, number+1 {
		if f == nil {
			f, err = c.open(path(rest[0]), "file")
			rest = rest[1:]
		}
		if err == nil {
			err = c.runOn(f, name, verify)
		}
		if err != nil {
			return fmt.Errorf("contribution %d: %w", number, err)
		}
	}
	return nil
}

// runOn runs a step on a file, and closes it.
func (c *console) runOn(f *format.File, name string, work func(context.Context, *format.File) error) error {
	if err := c.run(step{name, func(ctx context.Context) error { return work(ctx, f) }}); err != nil {
		return err
	}
	return f.Close()
}

// resumePhase2 returns a ceremony whose latest parameters are those of a file.
func resumePhase2(c *console, backends backendFlags, latest path) (mpc.Ceremony, error) {
	f, err := c.open(latest, "file of phase 2")
	if err != nil {
		return nil, err
	}
	file, err := f.GnarkPhase2()
	if err != nil {
		return nil, err
	}
	b, err := backends.open(c)
	if err != nil {
		return nil, err
	}
	ceremony := mpc.New(b, file.Curve)
	return ceremony, c.runOn(f, "read", ceremony.ReadPhase2)
}
