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

// circomAdapter is for circom's circuits, whose key cannot check a row. Their witness holds every wire, or else
// the inputs for a generator.
type circomAdapter[F comparable] struct {
	circuit   *circuit.Summary
	field     *curve.Field[F]
	r1cs      func() (*circomfile.Circuit, error) // Nil where there is none.
	generator *format.Generator                   // Nil where there is none.
	reveal    bool
}

func (t typed[F, G1, G2]) openCircom(ctx context.Context, b *format.Bundle, c Config) (Engine, error) {
	a := circomAdapter[F]{circuit: b.Circuit, field: t.Fr, generator: c.Generator, reveal: c.Solver.Reveal}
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
	if c.Generator != nil {
		if err := c.Generator.Fits(b.Circuit); err != nil {
			return nil, err
		}
	}
	return load(ctx, c, b.Circuit, source, func() (adapter[F], error) { return a, nil })
}

// CheckCircom checks a full witness against every row of a .r1cs file, with no key. Its error for a broken row wraps
// witness.ErrInvalidWitness, and has the row's values only with reveal.
func CheckCircom(ctx context.Context, r1cs *circomfile.Circuit, w witness.Witness, reveal bool) error {
	return specialise(r1cs.Curve.Scalar).checkCircom(ctx, r1cs, w, reveal)
}

func (t typed[F, G1, G2]) checkCircom(ctx context.Context, r1cs *circomfile.Circuit, w witness.Witness, reveal bool) error {
	a := circomAdapter[F]{circuit: &r1cs.Summary, field: t.Fr, reveal: reveal, r1cs: func() (*circomfile.Circuit, error) { return r1cs, nil }}
	wires := make([]F, r1cs.Wires)
	defer parallel.Clear(wires)
	if err := a.FromWitness(w)(ctx, wires, solver.Callbacks[F]{}); err != nil {
		return err
	}
	err := a.CheckRows(wires)
	if _, unsatisfied := gnarktypes.AsUnsatisfied(t.Info, err); unsatisfied {
		return fmt.Errorf("%w: %w", witness.ErrInvalidWitness, err)
	}
	return err
}

func (a circomAdapter[F]) ParseWitness(data []byte) (witness.Witness, error) {
	return format.Read(format.Bytes(data), "witness", func(f *format.File) (witness.Witness, error) {
		if a.generator.Takes(f) {
			return a.generator.Witness(context.Background(), f, a.circuit)
		}
		return format.Circom.Witness(f, a.circuit)
	})
}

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

// FromBytes decodes or calculates straight into the wires. While a .wtns file arrives, an idle card sums those that are there.
func (a circomAdapter[F]) FromBytes(data []byte, read *readWitness) groth16.Witness[F] {
	return func(ctx context.Context, wires []F, callbacks solver.Callbacks[F], _ ...gnarksolver.Option) error {
		isRead, err := format.ReadArrivingWires(ctx, data, a.circuit, a.field, wires, callbacks.Solved)
		if err == nil && !isRead {
			read.calculatedBy, err = a.readWhole(ctx, data, wires)
		}
		if err != nil {
			return err
		}
		read.public, err = circomfile.WitnessOf(a.field, wires[:a.circuit.Public], a.circuit.Public)
		return err
	}
}

// readWhole returns the generator if that has calculated the wires.
func (a circomAdapter[F]) readWhole(ctx context.Context, data []byte, wires []F) (*format.Generator, error) {
	return format.Read(format.Bytes(data), "witness", func(f *format.File) (*format.Generator, error) {
		if !a.generator.Takes(f) {
			return nil, format.ReadCircomWires(f, a.circuit, a.field, wires)
		}
		if err := format.CalculateWires(ctx, a.generator, f, wires); err != nil {
			return nil, err
		}
		return a.generator, nil
	})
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
