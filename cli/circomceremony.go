package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/output"
)

// circomStep is what the commands of a circom ceremony share.
type circomStep struct {
	*console
	command  *cobra.Command
	verbose  *bool
	backends backendFlags
	// force is nil for a command that writes no file.
	force *bool
	// streams holds if the command's file goes to standard output.
	streams bool
}

// newCircomStep returns a command whose body is run. As in snarkjs, it reports its stages only with -v.
func newCircomStep(use, short string, args cobra.PositionalArgs, run func(s *circomStep, args []string) error) *circomStep {
	s := &circomStep{command: &cobra.Command{Use: use, Short: short, Args: args}}
	s.verbose, s.backends = addVerboseFlag(s.command), addBackendFlags(s.command.Flags())
	s.command.RunE = action(func(c *console, args []string) error {
		s.console, c.quiet = c, !*s.verbose
		return run(s, args)
	})
	return s
}

// writing returns the command, for a step that writes a file.
func (s *circomStep) writing() *cobra.Command {
	s.force = addForceFlag(s.command)
	return s.command
}

// say prints a line of the result, with or without -v. A contributor needs the hash, so where a file takes
// standard output it goes to standard error.
func (s *circomStep) say(format string, args ...any) {
	if s.streams {
		fmt.Fprintf(s.stderr, format+"\n", args...)
	} else if !s.json {
		fmt.Fprintf(s.results, format+"\n", args...)
	}
}

// setPaths takes arguments whose last path is the output, and checks that. It replaces no key and no ceremony's
// file without --force, since a contribution cannot be made again.
func (s *circomStep) setPaths(args []string, paths ...*path) error {
	if err := setPaths(args, paths...); err != nil || s.force == nil {
		return err
	}
	var inputs []path
	out := *paths[len(paths)-1]
	s.streams = out.isStdout()
	for _, p := range paths[:len(paths)-1] {
		inputs = append(inputs, *p)
	}
	return s.checkOutputs([]path{out}, inputs, keepKeys(*s.force, format.Empty))
}

// openInput decodes a file that stays open until the command ends.
func openInput[T any](s *circomStep, p path, noun string, decode func(*format.File) (T, error)) (result T, err error) {
	f, err := s.open(p, noun)
	if err != nil {
		return result, err
	}
	return decode(f)
}

func (s *circomStep) openPowers(p path) (*circomfile.PowersOfTau, error) {
	return openInput(s, p, "powers of tau", (*format.File).PowersOfTau)
}

// compute runs work on the chosen back end, as a stage with that name.
func (s *circomStep) compute(name string, on curve.Info, work func(context.Context, circom.Steps) error) error {
	var b backend.Backend
	return s.run(
		step{"open back end", func(context.Context) (err error) {
			b, err = s.backends.open(s.console)
			return err
		}},
		step{name, func(ctx context.Context) error {
			return circom.With(b, on, func(steps circom.Steps) error { return work(ctx, steps) })
		}})
}

// produce is compute for work that writes a file, which appears once it is whole.
func (s *circomStep) produce(name string, on curve.Info, out path, work func(context.Context, circom.Steps, io.Writer) error) error {
	if err := s.compute(name, on, func(ctx context.Context, steps circom.Steps) error {
		var failure error
		err := output.Write(s.outputFile(out, output.Func(func(w io.Writer) (int64, error) {
			if failure = work(ctx, steps, w); failure == nil {
				failure = ctx.Err()
			}
			return 0, failure
		})))
		if failure != nil {
			return fmt.Errorf("%s is not written: %w", out, failure)
		}
		return err
	}); err != nil {
		return err
	}
	s.set("wrote", []path{out})
	s.say("wrote %s", out)
	return nil
}

// contribute asks for the contributor, writes the file with that contribution, and prints its receipt.
func contribute[File any](
	s *circomStep, file File, on curve.Info, out path, contributor func() (circom.Contributor, error),
	step func(circom.Steps, context.Context, io.Writer, File, circom.Contributor) (circom.Receipt, error),
) error {
	by, err := contributor()
	if err != nil {
		return err
	}
	var receipt circom.Receipt
	if err := s.produce("contribute", on, out, func(ctx context.Context, steps circom.Steps, w io.Writer) (err error) {
		receipt, err = step(steps, ctx, w, file, by)
		return err
	}); err != nil {
		return err
	}
	s.showReceipts(receipt)
	return nil
}

// contributing opens a .ptau or a .zkey, and contributes to it.
type contributing func(s *circomStep, in, out path, by func() (circom.Contributor, error)) error

// contributeCommand returns `contribute` for files with that extension.
func contributeCommand(name, extension string, run contributing) *cobra.Command {
	var (
		who     string
		entropy entropyFlag
	)
	use := fmt.Sprintf("%s old.%s new.%[2]s", name, extension)
	s := newCircomStep(use, "Add a contribution, and print its hash", cobra.ExactArgs(2), func(s *circomStep, args []string) error {
		var in, out path
		if err := s.setPaths(args, &in, &out); err != nil {
			return err
		}
		return run(s, in, out, func() (circom.Contributor, error) {
			text, err := entropy.read(s.console)
			return circom.Contributor{Name: who, Entropy: text}, err
		})
	})
	s.command.Flags().StringVarP(&who, "name", "n", "", "the contribution's name in the file")
	entropy.add(s.command)
	return s.writing()
}

// minBeaconExponent is the smallest exponent that snarkjs accepts.
const minBeaconExponent = 10

// beaconCommand returns `beacon` for files with that extension.
func beaconCommand(name, extension string, run contributing) *cobra.Command {
	var who string
	use := fmt.Sprintf("%s old.%s new.%[2]s HEX EXPONENT", name, extension)
	short := "Add a contribution whose secrets follow from a public value, hashed 2^EXPONENT times"
	s := newCircomStep(use, short, cobra.ExactArgs(4), func(s *circomStep, args []string) error {
		var value hexBytes
		if err := value.Set(args[2]); err != nil || len(value) == 0 || len(value) > math.MaxUint8 {
			return usagef("expected a beacon of 1 to %d bytes in hexadecimal, found %q", math.MaxUint8, args[2])
		}
		exponent, err := strconv.Atoi(args[3])
		if err != nil || exponent < minBeaconExponent || exponent > circomfile.MaxBeaconExponent {
			return usagef("expected an exponent from %d to %d, found %q", minBeaconExponent, circomfile.MaxBeaconExponent, args[3])
		}
		var in, out path
		if err := s.setPaths(args[:2], &in, &out); err != nil {
			return err
		}
		return run(s, in, out, func() (circom.Contributor, error) {
			return circom.Contributor{Name: who, Beacon: &circomfile.Beacon{Value: value, Exponent: exponent}}, nil
		})
	})
	s.command.Flags().StringVarP(&who, "name", "n", "", "the contribution's name in the file")
	return s.writing()
}

// defaultBeaconExponent keeps a beacon that a stranger chose to some minutes of one core.
const defaultBeaconExponent = 32

const beaconLimitFlag = "max-beacon-exponent"

// verifying returns the command, for a step that verifies within limits.
func (s *circomStep) verifying(limits *circom.Limits) *cobra.Command {
	s.command.Flags().IntVar(&limits.BeaconExponent, beaconLimitFlag, defaultBeaconExponent, "refuse a beacon that takes more than 2^`N` hashes")
	return s.command
}

// verdict records whether a file is valid, and names it in an error.
func (s *circomStep) verdict(file path, err error) error {
	s.set("valid", err == nil)
	switch {
	case errors.Is(err, circom.ErrLongBeacon):
		return fmt.Errorf("%s is not verified: %w: raise --%s", file, err, beaconLimitFlag)
	case err != nil:
		return fmt.Errorf("%s is not verified: %w", file, err)
	}
	return nil
}

// showHash prints a hash in snarkjs's groups of digits, so that it can be compared with a published one.
func (s *circomStep) showHash(title string, hash circom.Hash) {
	s.say("%s:", title)
	for line := 0; line < len(hash); line += 16 {
		s.say("\t%x %x %x %x", hash[line:line+4], hash[line+4:line+8], hash[line+8:line+12], hash[line+12:line+16])
	}
}

func (s *circomStep) showReceipts(receipts ...circom.Receipt) {
	type receipt struct {
		Number   int    `json:"number"`
		Name     string `json:"name"`
		Hash     string `json:"hash"`
		Beacon   string `json:"beacon,omitempty"`
		Exponent int    `json:"beacon_exponent,omitempty"`
	}
	list := []receipt{}
	for _, r := range receipts {
		shown := receipt{Number: r.Index + 1, Name: r.Name, Hash: hex.EncodeToString(r.Hash[:])}
		s.showHash(r.Title(r.Index), r.Hash)
		if r.Beacon != nil {
			shown.Beacon, shown.Exponent = hex.EncodeToString(r.Beacon.Value), r.Beacon.Exponent
			s.say("\tbeacon %s, hashed 2^%d times", shown.Beacon, shown.Exponent)
		}
		list = append(list, shown)
	}
	s.set("contributions", list)
}
