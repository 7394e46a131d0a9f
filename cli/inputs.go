package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/keys"
)

// inputs is a circuit and its keys: in gnark's separate files, in a combined file, or bundled in a .zkey or
// a prepared file. Each file is opened once, so what is checked is what is used.
type inputs struct {
	circuitPath, keyPath, vkPath path
	offset                       offsetFlag
	skipChecks                   bool
	// bundled is set from the start where gnark's key is not accepted.
	bundled bool
	// combined is set where the circuit, and the verifying key unless --vk is given, come from gnark's key file.
	combined bool

	circuitFile, keyFile *format.File // The first may be nil.
	// keyErr, from opening gnark's key, waits until the circuit has been read, which may explain more.
	keyErr error

	summary   circuit.Summary
	toolchain *format.Toolchain
	bundle    *format.Bundle
	circuit   constraint.ConstraintSystem
	key       groth16.ProvingKey
	vk        groth16.VerifyingKey // From --vk or a combined file, or nil.
}

// addKeyFlags adds those that say how to read --key.
func (in *inputs) addKeyFlags(command *cobra.Command) {
	in.offset.add(command, "--key")
	command.Flags().BoolVar(&in.skipChecks, "skip-key-check", false, "do not check the key's points: only for a key that you trust")
}

// open makes sure that --circuit is given just where the key needs it. With a circom key it is optional.
func (in *inputs) open(c *console) (err error) {
	in.offset.applyTo(c, in.keyPath)
	if in.circuitPath != "" {
		if in.circuitFile, err = c.open(in.circuitPath, "circuit"); err != nil {
			return err
		}
	}
	gnarkCircuit := in.circuitFile != nil && in.circuitFile.Kind != format.CircomCircuit
	in.keyFile, in.keyErr = c.open(in.keyPath, "proving key")
	switch {
	case in.keyErr != nil && gnarkCircuit && !in.bundled:
		return nil
	case in.keyErr != nil:
		return in.keyErr
	case in.keyFile.Kind == format.Prepared && gnarkCircuit:
		return usagef("%s is a prepared file, which holds its circuit: leave out --circuit", in.keyPath)
	case in.circuitFile == nil && !in.bundled && in.keyFile.HasParts():
		in.combined = true
		return in.checkCombined()
	case in.circuitFile == nil && !in.bundled && in.keyFile.Kind == format.Unknown:
		_, err := in.keyFile.Bundle()
		return fmt.Errorf("%w. Nor does a gnark key start in its first 64 KiB: if one comes later, pass --offset", err)
	}
	in.bundled = in.bundled || in.keyFile.IsBundle() || !gnarkCircuit && in.keyFile.Kind != format.GnarkKey
	return nil
}

// checkCombined finds a part that is missing or cut short before any is decoded.
func (in *inputs) checkCombined() error {
	if err := in.keyFile.Check(gnarkfile.KeyPart); err != nil {
		return err
	}
	err := in.keyFile.Check(gnarkfile.CircuitPart)
	if errors.Is(err, format.ErrNoPart) {
		return usagef("%s holds a proving key and no circuit, so --circuit is required", in.keyPath)
	}
	return err
}

func (in *inputs) readCircuit(context.Context) (err error) {
	if in.bundled {
		if in.bundle, err = in.keyFile.Bundle(); err == nil {
			in.summary, in.toolchain = *in.bundle.Circuit, in.bundle.Toolchain
		}
		return err
	}
	c, err := cmp.Or(in.circuitFile, in.keyFile).GnarkCircuit()
	if err != nil {
		return err
	}
	in.circuit, in.summary, in.toolchain = c.System, c.Summary, format.Gnark
	return in.circuitFile.Close()
}

// readVerifyingKey takes --vk, or else the one in a combined file, if there is any.
func (in *inputs) readVerifyingKey(c *console) (err error) {
	var vk gnarkfile.VerifyingKey
	switch {
	case in.vkPath != "":
		if vk, err = read(c, in.vkPath, "verifying key", (*format.File).VerifyingKey); err != nil {
			return err
		}
	case in.combined:
		if vk, err = in.keyFile.VerifyingKey(); errors.Is(err, format.ErrNoPart) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w. To go on with a verifying key from another file, pass --vk", err)
		}
	default:
		return nil
	}
	in.vk = vk.VerifyingKey
	return checkFit(in.vkName(), &vk, &in.summary)
}

// vkName is what messages call in.vk.
func (in *inputs) vkName() string {
	return cmp.Or(string(in.vkPath), "the verifying key in "+string(in.keyPath))
}

func checkFit(vkName string, vk *gnarkfile.VerifyingKey, s *circuit.Summary) error {
	switch {
	case vk.Curve.ID != s.Curve.ID:
		return fmt.Errorf("%s is on %s, and the circuit on %s", vkName, vk.Curve.ID, s.Curve.ID)
	case vk.Public != s.Public-1 || vk.Commitments != len(s.Commitments):
		return fmt.Errorf("%s has %d public inputs and %d commitments, and the circuit %d and %d",
			vkName, vk.Public, vk.Commitments, s.Public-1, len(s.Commitments))
	}
	return nil
}

// ownVerifyingKey returns the one in a .zkey or a prepared file, or nil.
func (in *inputs) ownVerifyingKey() groth16.VerifyingKey {
	if in.bundle == nil || in.bundle.VerifyingKey == nil {
		return nil
	}
	return in.bundle.VerifyingKey.VerifyingKey
}

// readKey compares the sizes of gnark's key with the circuit's before it spends time on the points.
func (in *inputs) readKey(ctx context.Context, b backend.Backend, check bool) error {
	if in.keyErr != nil {
		return in.keyErr
	}
	k, err := in.keyFile.GnarkKey()
	if err != nil {
		return err
	}
	if k.Curve.ID != in.summary.Curve.ID {
		return fmt.Errorf("%s: it is on %s, and the circuit on %s", in.keyPath, k.Curve.ID, in.summary.Curve.ID)
	}
	if err := provingkey.CheckSizes(&in.summary, k.Wires, len(k.Committed), uint64(k.Domain)); err != nil {
		return in.blame(err)
	}
	in.key, err = keys.Decode(ctx, keys.Config{Backend: b, Unchecked: !check}, k)
	if err != nil {
		return in.keyFile.BlameGnarkKey(err)
	}
	return in.keyFile.Close()
}

// blame names the files, for an error from putting them together.
func (in *inputs) blame(err error) error {
	if err == nil || in.circuitPath == "" {
		return in.keyFile.Blame(err)
	}
	return fmt.Errorf("%s with %s: %w", in.keyPath, in.circuitPath, err)
}
