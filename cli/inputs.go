package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/prepared"
	"github.com/gnitro/gnitro/internal/provingkey"
	"github.com/gnitro/gnitro/setup"
)

// inputs is a circuit and its keys: in gnark's files, in circom's, or in a prepared one.
type inputs struct {
	circuitPath, keyPath, vkPath path
	skipChecks                   bool
	// assumeZkey takes any key that is not prepared for a .zkey.
	assumeZkey bool

	kind     keyKind
	summary  circuit.Summary
	prepared *prepared.File
	zkey     *circomfile.Key
	circuit  constraint.ConstraintSystem
	key      groth16.ProvingKey
	vk       groth16.VerifyingKey // May be nil.
}

type keyKind int

const (
	gnarkKey keyKind = iota
	preparedKey
	circomKey
)

func (in *inputs) addSkipFlag(command *cobra.Command) {
	command.Flags().BoolVar(&in.skipChecks, "skip-key-check", false, "do not check the key's points: only for a key that you trust")
}

// checkKind makes sure that --circuit is given just where the key needs it. With a circom key it is optional.
func (in *inputs) checkKind() error {
	switch {
	case prepared.Is(string(in.keyPath)):
		if in.kind = preparedKey; in.circuitPath != "" && circomfile.KindAt(string(in.circuitPath)) == "" {
			return usagef("%s is a prepared file, which holds its circuit: leave out --circuit", in.keyPath)
		}
	case in.assumeZkey || circomfile.KindAt(string(in.keyPath)) != "":
		in.kind = circomKey
	case in.circuitPath == "":
		if _, err := prepared.Open(string(in.keyPath)); err != nil && !errors.Is(err, prepared.ErrOtherKind) {
			return err
		}
		return usagef("%s is no .zkey and no file from 'prove prepare', so --circuit is required", in.keyPath)
	}
	return nil
}

func (in *inputs) readCircuit(context.Context) (err error) {
	switch in.kind {
	case preparedKey:
		if in.prepared, err = prepared.Open(string(in.keyPath)); err == nil {
			in.summary = in.prepared.Circuit
		}
	case circomKey:
		if in.zkey, err = circomfile.OpenKey(string(in.keyPath)); err == nil {
			in.summary = in.zkey.Circuit
		}
	default:
		var c gnarkfile.Circuit
		c, err = gnarkfile.ReadCircuit(string(in.circuitPath))
		in.circuit, in.summary = c.System, c.Summary
	}
	return err
}

// close ignores errors, since nothing was written.
func (in *inputs) close() {
	if in.prepared != nil {
		_ = in.prepared.Close()
	}
	if in.zkey != nil {
		_ = in.zkey.Close()
	}
}

// readVerifyingKey takes --vk, or else the key within a .zkey or a prepared file.
func (in *inputs) readVerifyingKey() (err error) {
	if in.vkPath == "" && in.zkey != nil {
		in.vkPath = in.keyPath
	}
	if in.vkPath == "" {
		if in.prepared == nil {
			return nil
		}
		if in.vk, err = in.prepared.VerifyingKey(); err != nil {
			return fmt.Errorf("%s: %w", in.keyPath, err)
		}
		in.vkPath = in.keyPath
		return nil
	}
	vk, err := readVerifyingKey(in.vkPath)
	switch s := &in.summary; {
	case err != nil:
		return err
	case vk.Curve.ID != s.Curve.ID:
		return fmt.Errorf("%s is on %s, and the circuit on %s", in.vkPath, vk.Curve.ID, s.Curve.ID)
	case vk.Public != s.Public-1 || vk.Commitments != len(s.Commitments):
		return fmt.Errorf("%s has %d public inputs and %d commitments, and the circuit %d and %d",
			in.vkPath, vk.Public, vk.Commitments, s.Public-1, len(s.Commitments))
	}
	in.vk = vk.VerifyingKey
	return nil
}

// readKey compares sizes with the circuit's before it spends time on the points.
func (in *inputs) readKey(ctx context.Context, b backend.Backend, check bool) error {
	k, err := gnarkfile.ReadKey(string(in.keyPath))
	if err != nil {
		return err
	}
	if k.Curve.ID != in.summary.Curve.ID {
		return fmt.Errorf("%s: it is on %s, and the circuit on %s", in.keyPath, k.Curve.ID, in.summary.Curve.ID)
	}
	if err := provingkey.CheckSizes(&in.summary, k.Wires, len(k.Committed), uint64(k.Domain)); err != nil {
		return in.blame(err)
	}
	opts := []setup.Option{setup.WithBackend(b)}
	if !check {
		opts = append(opts, setup.WithoutChecks())
	}
	in.key, _, err = setup.DecodeKey(ctx, k.Data, opts...)
	if errors.Is(err, backend.ErrNoMemory) {
		err = fmt.Errorf("%w: a proof needs over %d MiB", err, k.LeastDeviceBytes()>>20)
	}
	return gnarkfile.Name(string(in.keyPath), "proving key", err)
}

// blame names both files, for an error from putting them together.
func (in *inputs) blame(err error) error {
	if err == nil || in.kind != gnarkKey {
		return err
	}
	return fmt.Errorf("%s with %s: %w", in.keyPath, in.circuitPath, err)
}
