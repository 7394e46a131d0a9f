package cli

import (
	"context"
	"encoding/hex"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

func keyNew(name string) *cobra.Command {
	use, short := name+" [circuit.r1cs] [powersoftau.ptau] [circuit_0000.zkey]", "Make the key that a circuit's ceremony starts from"
	return newCircomStep(use, short, cobra.MaximumNArgs(3), func(s *circomStep, args []string) error {
		circuitPath, powersPath, out := path("circuit.r1cs"), path("powersoftau.ptau"), path("circuit_0000.zkey")
		if err := s.setPaths(args, &circuitPath, &powersPath, &out); err != nil {
			return err
		}
		r1cs, err := openInput(s, circuitPath, "circuit", (*format.File).CircomCircuit)
		if err != nil {
			return err
		}
		p, err := s.openPowers(powersPath)
		if err != nil {
			return err
		}
		var hash circom.Hash
		if err := s.produce("setup", r1cs.Curve, out, func(ctx context.Context, steps circom.Steps, w io.Writer) (err error) {
			hash, err = steps.NewKey(ctx, w, r1cs, p)
			return err
		}); err != nil {
			return err
		}
		s.showCircuitHash(hash)
		s.warnIfPublic(powersPath, p.Contributions)
		s.warn("%s is insecure until it has a contribution: run 'prove zkey contribute'", out)
		return nil
	}).writing()
}

func (s *circomStep) showCircuitHash(hash circom.Hash) {
	s.set("circuit_hash", hex.EncodeToString(hash[:]))
	s.showHash("circuit hash", hash)
}

func keyContribute(name string) *cobra.Command {
	return contributeCommand(name, "zkey", contributeToKey)
}

func keyBeacon(name string) *cobra.Command { return beaconCommand(name, "zkey", contributeToKey) }

func contributeToKey(s *circomStep, in, out path, contributor func() (circom.Contributor, error)) error {
	k, err := openInput(s, in, "key", (*format.File).Zkey)
	if err != nil {
		return err
	}
	return contribute(s, k, k.Circuit.Curve, out, contributor, circom.Steps.ContributeToKey)
}

// keyVerifyGroup is `zkey verify`, which alone stands for `zkey verify r1cs`.
func keyVerifyGroup() *cobra.Command {
	command := keyVerify("verify")
	command.AddCommand(keyVerify("r1cs"), keyVerifyFrom("init"))
	return command
}

func keyVerify(name string) *cobra.Command {
	short := "Check that a key comes from a circuit, a .ptau and the contributions that it lists"
	return keyVerifier(name, short, "circuit.r1cs", "circuit", (*format.File).CircomCircuit, circom.Steps.VerifyKey)
}

func keyVerifyFrom(name string) *cobra.Command {
	short := "Check that a key comes from an initial key, a .ptau and the contributions that it lists"
	return keyVerifier(name, short, "circuit_0000.zkey", "initial key", (*format.File).Zkey, circom.Steps.VerifyKeyFrom)
}

// keyVerifier verifies a key against its origin, which is a circuit or an initial key.
func keyVerifier[Origin any](
	name, short string, originPath path, noun string, decode func(*format.File) (Origin, error),
	verify func(circom.Steps, context.Context, *circomfile.Key, Origin, *circomfile.PowersOfTau, circom.Limits) (circom.KeyReport, error),
) *cobra.Command {
	var limits circom.Limits
	use := name + " [" + string(originPath) + "] [powersoftau.ptau] [circuit_final.zkey]"
	return newCircomStep(use, short, cobra.MaximumNArgs(3), func(s *circomStep, args []string) error {
		powersPath, keyPath := path("powersoftau.ptau"), path("circuit_final.zkey")
		if err := s.setPaths(args, &originPath, &powersPath, &keyPath); err != nil {
			return err
		}
		origin, err := openInput(s, originPath, noun, decode)
		if err != nil {
			return err
		}
		p, err := s.openPowers(powersPath)
		if err != nil {
			return err
		}
		k, err := openInput(s, keyPath, "key", (*format.File).Zkey)
		if err != nil {
			return err
		}
		var report circom.KeyReport
		if err := s.verdict(keyPath, s.compute("verify", k.Circuit.Curve, func(ctx context.Context, steps circom.Steps) (err error) {
			report, err = verify(steps, ctx, k, origin, p, limits)
			return err
		})); err != nil {
			return err
		}
		s.showKeyReport(keyPath, report, powersPath, p)
		return nil
	}).verifying(&limits)
}

func (s *circomStep) showKeyReport(key path, report circom.KeyReport, powersPath path, p *circomfile.PowersOfTau) {
	s.showCircuitHash(report.CircuitHash)
	s.showReceipts(report.Contributions...)
	if s.set("old_snarkjs", report.OldHash); report.OldHash {
		s.say("An old version of snarkjs began this ceremony. It hashed the point at infinity differently, so snarkjs 0.7.6 refuses the key, which is sound.")
	}
	var list []circomfile.Contribution
	for _, receipt := range report.Contributions {
		list = append(list, receipt.Contribution)
	}
	// The secrets of either phase are enough to forge proofs.
	publicPowers, publicKey := s.warnIfPublic(powersPath, p.Contributions), s.warnIfPublic(key, list)
	s.set("insecure", publicPowers || publicKey)
	s.say("ZKey Ok!") // Scripts look for these words in snarkjs's output.
}

// warnIfPublic reports whether anyone can compute the secrets of a file with these contributions, and warns if so.
func (s *circomStep) warnIfPublic(file path, list []circomfile.Contribution) bool {
	isPublic := !slices.ContainsFunc(list, func(c circomfile.Contribution) bool { return c.Beacon == nil })
	switch {
	case len(list) == 0:
		s.warn("%s is insecure: it has no contribution, so anyone can forge proofs", file)
	case isPublic:
		s.warn("%s is insecure: it has only beacons, whose secrets are public, so anyone can forge proofs", file)
	}
	return isPublic
}
