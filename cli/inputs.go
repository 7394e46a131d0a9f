package cli

import (
	"context"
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

// inputs is a circuit and its keys: in gnark's two files, or bundled in a .zkey or a prepared file. Each
// file is opened once, so what is checked is what is used.
type inputs struct {
	circuitPath, keyPath, vkPath path
	skipChecks                   bool
	// bundled is set from the start where gnark's key is not accepted.
	bundled bool

	circuitFile, keyFile *format.File // The first may be nil.
	// keyErr, from opening gnark's key, waits until the circuit has been read, which may explain more.
	keyErr error

	summary   circuit.Summary
	toolchain *format.Toolchain
	bundle    *format.Bundle
	circuit   constraint.ConstraintSystem
	key       groth16.ProvingKey
	vk        groth16.VerifyingKey // From --vk, or nil.
}

func (in *inputs) addSkipFlag(command *cobra.Command) {
	command.Flags().BoolVar(&in.skipChecks, "skip-key-check", false, "do not check the key's points: only for a key that you trust")
}

// open makes sure that --circuit is given just where the key needs it. With a circom key it is optional.
func (in *inputs) open(c *console) (err error) {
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
	case in.keyFile.Kind == format.GnarkKey && in.circuitFile == nil && !in.bundled:
		return usagef("%s is no .zkey and no file from 'prove prepare', so --circuit is required", in.keyPath)
	}
	in.bundled = in.bundled || in.keyFile.IsBundle() || !gnarkCircuit && in.keyFile.Kind != format.GnarkKey
	return nil
}

func (in *inputs) readCircuit(context.Context) (err error) {
	if in.bundled {
		if in.bundle, err = in.keyFile.Bundle(); err == nil {
			in.summary, in.toolchain = *in.bundle.Circuit, in.bundle.Toolchain
		}
		return err
	}
	c, err := in.circuitFile.GnarkCircuit()
	if err != nil {
		return err
	}
	in.circuit, in.summary, in.toolchain = c.System, c.Summary, format.Gnark
	return in.circuitFile.Close()
}

// readVerifyingKey takes --vk, if it is given.
func (in *inputs) readVerifyingKey(c *console) error {
	if in.vkPath == "" {
		return nil
	}
	vk, err := read(c, in.vkPath, "verifying key", (*format.File).VerifyingKey)
	if err != nil {
		return err
	}
	in.vk = vk.VerifyingKey
	return checkFit(in.vkPath, &vk, &in.summary)
}

func checkFit(vkPath path, vk *gnarkfile.VerifyingKey, s *circuit.Summary) error {
	switch {
	case vk.Curve.ID != s.Curve.ID:
		return fmt.Errorf("%s is on %s, and the circuit on %s", vkPath, vk.Curve.ID, s.Curve.ID)
	case vk.Public != s.Public-1 || vk.Commitments != len(s.Commitments):
		return fmt.Errorf("%s has %d public inputs and %d commitments, and the circuit %d and %d",
			vkPath, vk.Public, vk.Commitments, s.Public-1, len(s.Commitments))
	}
	return nil
}

// ownVerifyingKey returns the one in the key's file, or nil.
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
