package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/prepared"
	"github.com/gnitro/gnitro/internal/provingkey"
	"github.com/gnitro/gnitro/setup"
)

// inputs is a circuit and its keys, in gnark's files or in a prepared one.
type inputs struct {
	circuitPath, keyPath, vkPath path
	skipChecks                   bool

	summary  circuit.Summary
	prepared *prepared.File // Or else the next two.
	circuit  constraint.ConstraintSystem
	key      groth16.ProvingKey
	vk       groth16.VerifyingKey // May be nil.
}

func (in *inputs) addSkipFlag(command *cobra.Command) {
	command.Flags().BoolVar(&in.skipChecks, "skip-key-check", false, "do not check the key's points: only for a key that you trust")
}

// checkKind makes sure that --circuit is given just where the key is not a prepared file.
func (in *inputs) checkKind() error {
	switch is := prepared.Is(string(in.keyPath)); {
	case is && in.circuitPath != "":
		return usagef("%s is a prepared file, which holds its circuit: leave out --circuit", in.keyPath)
	case !is && in.circuitPath == "":
		if _, err := prepared.Open(string(in.keyPath)); err != nil && !errors.Is(err, prepared.ErrOtherKind) {
			return err
		}
		return usagef("%s is not a file from 'prove prepare', so --circuit is required", in.keyPath)
	}
	return nil
}

func (in *inputs) readCircuit(context.Context) (err error) {
	if in.circuitPath == "" {
		if in.prepared, err = prepared.Open(string(in.keyPath)); err == nil {
			in.summary = in.prepared.Circuit
		}
		return err
	}
	c, err := gnarkfile.ReadCircuit(string(in.circuitPath))
	in.circuit, in.summary = c.System, c.Summary
	return err
}

func (in *inputs) close() {
	if in.prepared != nil {
		_ = in.prepared.Close() // Nothing was written to it.
	}
}

// readVerifyingKey takes --vk, or else the prepared file's key if there is one.
func (in *inputs) readVerifyingKey() (err error) {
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

// readVerifyingKey also takes the key out of a prepared file.
func readVerifyingKey(from path) (vk gnarkfile.VerifyingKey, err error) {
	if !prepared.Is(string(from)) {
		return gnarkfile.ReadVerifyingKey(string(from))
	}
	file, err := prepared.Open(string(from))
	if err != nil {
		return vk, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	vk.Curve, vk.Public, vk.Commitments = file.Circuit.Curve, file.Circuit.Public-1, len(file.Circuit.Commitments)
	if vk.VerifyingKey, err = file.VerifyingKey(); err != nil {
		return vk, fmt.Errorf("%s: %w", from, err)
	} else if vk.VerifyingKey == nil {
		return vk, fmt.Errorf("%s was prepared with no verifying key", from)
	}
	return vk, nil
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
	if err == nil || in.prepared != nil {
		return err
	}
	return fmt.Errorf("%s with %s: %w", in.keyPath, in.circuitPath, err)
}
