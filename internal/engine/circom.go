package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/witness"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// circomAdapter is for circom's circuits, whose witness holds every wire, and whose key cannot check a row.
type circomAdapter[F comparable] struct {
	circuit *circuit.Summary
	field   *curve.Field[F]
	r1cs    func() (*circomfile.Circuit, error) // Nil where there is none.
	reveal  bool
}

func (t typed[F, G1, G2]) openCircom(ctx context.Context, b *format.Bundle, c Config) (Engine, error) {
	a := circomAdapter[F]{circuit: b.Circuit, field: t.Fr, reveal: c.Solver.Reveal}
	source := residency.Source[F, G1, G2]{Curve: t.Curve, Quotient: snarkjs.Quotient[F]}
	if b.Zkey != nil {
		source.Key = circomfile.ProvingKey[G1, G2](b.Zkey)
		source.Matrices = func() (circuit.Matrices[F], error) { return circomfile.Matrices(b.Zkey, t.Fr) }
	} else {
		contents, err := prepared.LoadCircom[F, G1, G2](b.Prepared)
		if err != nil {
			return nil, err
		}
		source.Key, a.r1cs = contents.Key, b.Prepared.R1CS()
		source.Matrices = func() (circuit.Matrices[F], error) { return contents.Matrices, nil }
	}
	if c.R1CS != nil {
		if err := c.R1CS.Fits(b.Circuit); err != nil {
			return nil, fmt.Errorf("%w: %w", provingkey.ErrMismatch, err)
		}
		a.r1cs = func() (*circomfile.Circuit, error) { return c.R1CS, nil }
	}
	return load(ctx, c, b.Circuit, source, func() (adapter[F], error) { return a, nil })
}

func (circomAdapter[F]) Toolchain() *format.Toolchain { return format.Circom }

func (circomAdapter[F]) WhyGnarkSolver() error { return nil }

func (circomAdapter[F]) NewAttempt() solver.Attempt[F] { return solver.Attempt[F]{} }

func (a circomAdapter[F]) FromWitness(w witness.Witness) groth16.Witness[F] {
	return func(_ context.Context, wires []F, _ solver.Callbacks[F], _ ...gnarksolver.Option) error {
		values, err := circuit.Inputs(a.circuit, a.field, w)
		if err == nil {
			wires[0] = a.field.One
			parallel.Copy(wires[1:], values)
		}
		return err
	}
}

// FromBytes decodes straight into the wires.
func (a circomAdapter[F]) FromBytes(data []byte, public *witness.Witness) groth16.Witness[F] {
	return func(_ context.Context, wires []F, _ solver.Callbacks[F], _ ...gnarksolver.Option) (err error) {
		*public, err = format.DecodeCircomWires(data, a.circuit, a.field, wires)
		return err
	}
}

func (a circomAdapter[F]) CheckRows(wires []F) error {
	if a.r1cs == nil {
		return errors.New("only the circuit's .r1cs can tell which constraints hold")
	}
	rows, err := a.r1cs()
	if err != nil {
		return err
	}
	row, sides, err := circomfile.FirstBroken(rows, a.field, wires)
	if err != nil {
		return fmt.Errorf("the .r1cs is damaged: %w", err)
	} else if row < 0 {
		return nil
	}
	cause := errors.New("its values are hidden")
	if a.reveal {
		cause = fmt.Errorf("%v ⋅ %v != %v", &sides[0], &sides[1], &sides[2])
	}
	return gnarktypes.NewUnsatisfied(a.circuit.Curve, gnarktypes.Unsatisfied{CID: row, Err: cause})
}

// Explain is for a proof that the verifying key refuses. That is how a wrong witness shows, and without the
// .r1cs a faulty card looks the same.
func (a circomAdapter[F]) Explain(failure error, wires []F, checkKey func() error) error {
	if !errors.Is(failure, groth16.ErrRefused) {
		return failure
	}
	if a.r1cs != nil {
		if err := a.CheckRows(wires); err != nil {
			return err
		}
		return fmt.Errorf("%w. The witness satisfies the .r1cs", failure)
	}
	if err := checkKey(); err != nil {
		return err
	}
	return fmt.Errorf("%w: it does not satisfy the circuit, since the key refuses its proof. "+
		"With the .r1cs, this message would name the constraint", witness.ErrInvalidWitness)
}
