package cli

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

// snarkjsCurves has the curves by snarkjs's names for them, in lower case and without punctuation.
var snarkjsCurves = map[string]curve.Info{
	"bn128": curve.BN254.Info, "bn254": curve.BN254.Info, "altbn128": curve.BN254.Info, "bls12381": curve.BLS12381.Info,
}

func tauNew(name string) *cobra.Command {
	use, short := name+" CURVE POWER [powersOfTauPOWER_0000.ptau]", "Start a ceremony on bn128 or bls12381, for up to 2^POWER constraints"
	return newCircomStep(use, short, cobra.RangeArgs(2, 3), func(s *circomStep, args []string) error {
		on, known := snarkjsCurves[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(args[0]))]
		if !known {
			return usagef("expected the curve bn128 or bls12381, found %q", args[0])
		}
		power, err := strconv.Atoi(args[1])
		if err != nil || power < 1 || power > circomfile.MaxPower {
			return usagef("expected a power from 1 to %d, found %q", circomfile.MaxPower, args[1])
		}
		out := path(fmt.Sprintf("powersOfTau%d_0000.ptau", power))
		if err := s.setPaths(args[2:], &out); err != nil {
			return err
		}
		var challenge circom.Hash
		if err := s.produce("new", on, out, func(ctx context.Context, steps circom.Steps, w io.Writer) (err error) {
			challenge, err = steps.NewPowers(ctx, w, power)
			return err
		}); err != nil {
			return err
		}
		s.set("first_challenge", hex.EncodeToString(challenge[:]))
		s.showHash("first challenge", challenge)
		return nil
	}).writing()
}

func tauContribute(name string) *cobra.Command {
	return contributeCommand(name, "ptau", contributeToPowers)
}

func tauBeacon(name string) *cobra.Command { return beaconCommand(name, "ptau", contributeToPowers) }

func contributeToPowers(s *circomStep, in, out path, contributor func() (circom.Contributor, error)) error {
	p, err := s.openPowers(in)
	if err != nil {
		return err
	}
	if err := contribute(s, p, p.Curve, out, contributor, circom.Steps.ContributeToPowers); err != nil {
		return err
	}
	if p.Prepared {
		s.warn("%s was prepared for phase 2, and %s must be prepared again", in, out)
	}
	return nil
}

func tauPrepare(name string) *cobra.Command {
	short := "Add the Lagrange bases that 'groth16 setup' needs"
	return newCircomStep(name+" old.ptau new.ptau", short, cobra.ExactArgs(2), func(s *circomStep, args []string) error {
		var in, out path
		if err := s.setPaths(args, &in, &out); err != nil {
			return err
		}
		p, err := s.openPowers(in)
		if err != nil {
			return err
		}
		if p.Power != p.CeremonyPower {
			s.warn("%s is truncated from power %d. As with snarkjs, %s will not record that, and so cannot be verified", in, p.CeremonyPower, out)
		}
		return s.produce("prepare", p.Curve, out, func(ctx context.Context, steps circom.Steps, w io.Writer) error {
			return steps.Prepare(ctx, w, p)
		})
	}).writing()
}

func tauVerify(name string) *cobra.Command {
	var limits circom.Limits
	short := "Check every contribution and every point, and list the contributions"
	return newCircomStep(name+" powersoftau.ptau", short, cobra.ExactArgs(1), func(s *circomStep, args []string) error {
		var in path
		if err := s.setPaths(args, &in); err != nil {
			return err
		}
		p, err := s.openPowers(in)
		if err != nil {
			return err
		}
		var receipts []circom.Receipt
		if err := s.verdict(in, s.compute("verify", p.Curve, func(ctx context.Context, steps circom.Steps) (err error) {
			receipts, err = steps.VerifyPowers(ctx, p, limits)
			return err
		})); err != nil {
			return err
		}
		s.showReceipts(receipts...)
		s.set("insecure", s.warnIfPublic(in, p.Contributions))
		if !p.Prepared {
			s.warn("%s is not prepared for phase 2: 'prove powersoftau prepare phase2' does that", in)
		}
		s.say("Powers of Tau Ok!") // Scripts look for these words in snarkjs's output.
		return nil
	}).verifying(&limits)
}
