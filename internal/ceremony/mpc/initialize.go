package mpc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// r1cs is a circuit that phase 1 suffices for.
type r1cs[F comparable] struct {
	*circuit.System[F]
	matrices circuit.Matrices[F]
}

func (c *ceremony[F, G1, G2]) openCircuit(ccs constraint.ConstraintSystem) (r r1cs[F], err error) {
	on, err := circuit.CurveOf(ccs)
	if err != nil {
		return r, err
	}
	if on.ID != c.curve.ID {
		return r, fmt.Errorf("the circuit is on %s, and phase 1 on %s", on.ID, c.curve.ID)
	}
	if r.System, err = circuit.Open[F](ccs); err != nil {
		return r, err
	}
	if len(r.Commitments) > gnarkfile.MaxCeremonyCommitments {
		return r, fmt.Errorf("the circuit has %d commitments, and a ceremony has at most %d", len(r.Commitments), gnarkfile.MaxCeremonyCommitments)
	}
	if _, err := (Size{Least: r.Rows}).of(c.Domain()); err != nil {
		return r, err
	}
	if r.matrices, err = r.Matrices(); err != nil {
		return r, err
	}
	if terms := len(r.matrices[0].Terms) + len(r.matrices[1].Terms) + len(r.matrices[2].Terms); terms > math.MaxUint32 {
		return r, fmt.Errorf("the circuit has %d terms, and a ceremony takes under 2^32", terms)
	}
	return r, nil
}

func (c *ceremony[F, G1, G2]) Initialize(ctx context.Context, ccs constraint.ConstraintSystem) error {
	r, err := c.openCircuit(ccs)
	if err != nil {
		return err
	}
	ctx = stages.Count(ctx, r.evaluationWork(c.Domain())+r.checkWork(c.Domain()))
	return c.with(func(s session[F, G1, G2]) error {
		columns, err := s.evaluate(ctx, r, c.commons)
		if err != nil {
			return err
		}
		if err := stages.Run(ctx, "check evaluations", func() error {
			if err := s.checkPoints(ctx, gnarkfile.EvaluationsLayout(c.curve.G1.Generator, columns)); err != nil {
				return err
			}
			return s.checkColumns(ctx, r, c.commons, columns)
		}); err != nil {
			return miscalculated(ctx, err)
		}
		c.setColumns(s, r, columns)
		return nil
	})
}

func (c *ceremony[F, G1, G2]) ReadEvaluations(ctx context.Context, ccs constraint.ConstraintSystem, f *format.File) error {
	file, err := f.GnarkEvaluations()
	if err != nil {
		return err
	}
	r, err := c.openCircuit(ccs)
	if err != nil {
		return err
	}
	if err := c.checkCurve(file); err != nil {
		return f.Blame(err)
	}
	if file.Wires != r.Wires {
		return f.Blame(fmt.Errorf("it is for another circuit: it has %d wires, and expected %d", file.Wires, r.Wires))
	}
	n := r.Wires
	columns := &gnarkfile.Columns[G1, G2]{A: make([]G1, n), B1: make([]G1, n), K: make([]G1, n), B2: make([]G2, n)}
	ctx = stages.Count(ctx, r.checkWork(c.Domain()))
	return f.Blame(c.with(func(s session[F, G1, G2]) error {
		if err := s.decode(ctx, gnarkfile.EvaluationsLayout(c.curve.G1.Generator, columns), file); err != nil {
			return err
		}
		if err := s.checkColumns(ctx, r, c.commons, columns); err != nil {
			return err
		}
		c.setColumns(s, r, columns)
		return nil
	}))
}

func (c *ceremony[F, G1, G2]) setColumns(s session[F, G1, G2], r r1cs[F], columns *gnarkfile.Columns[G1, G2]) {
	e := &gnarktypes.Evaluations[G1, G2]{PublicAndCommitmentCommitted: r.HashedInputs()}
	e.G1.A, e.G1.B, e.G2.B, e.G1.VKK = columns.A, columns.B1, columns.B2, gather(columns.K, r.VerifierWires())
	e.G1.CKK = committedPoints(r, columns.K)
	c.columns, c.evaluations = columns, e
	c.setLatest(s.initialParameters(r, c.commons, columns.K))
}

func (c *ceremony[F, G1, G2]) ReadInitial(ctx context.Context, ccs constraint.ConstraintSystem, f *format.File) error {
	file, err := f.GnarkPhase2()
	if err != nil {
		return err
	}
	if c.latest == nil {
		r, err := c.openCircuit(ccs)
		if err != nil {
			return err
		}
		if err := c.with(func(s session[F, G1, G2]) error { return c.initializeFrom(ctx, s, r, file) }); err != nil {
			return f.Blame(err)
		}
	}
	if hash := sha256.Sum256(file.Data); !bytes.Equal(hash[:], c.hash()) {
		return f.Blame(errors.New("it is not the initial parameters of this circuit and this phase 1"))
	}
	return nil
}

// initializeFrom takes each wire's point from a file and checks it, which is far less work than to compute it.
func (c *ceremony[F, G1, G2]) initializeFrom(ctx context.Context, s session[F, G1, G2], r r1cs[F], file *gnarkfile.CeremonyFile) error {
	private := r.PrivateWires()
	want := shape{z: c.Domain() - 1, pkk: len(private)}
	for _, commitment := range r.Commitments {
		want.committed = append(want.committed, len(commitment.PrivateCommitted))
	}
	ctx = stages.Count(ctx, 2*r.Wires+4*c.Domain())
	found, err := c.decodePhase2(ctx, s, file, want)
	if err != nil {
		return err
	}
	k := make([]G1, r.Wires)
	scatter(k, found.G1.PKK, private)
	for i, commitment := range r.Commitments {
		scatter(k, found.G1.SigmaCKK[i], circuit.Indices(commitment.PrivateCommitted))
	}
	weights := s.G1.Weights(r.Wires)
	for _, wire := range r.VerifierWires() {
		weights[wire] = *new(F) // The file has no point for it.
	}
	if err := s.checkK(ctx, "G1.PKK or G1.SigmaCKK", c.commons, k, weights, r.polynomials(weights, c.Domain())); err != nil {
		return err
	}
	c.setLatest(s.initialParameters(r, c.commons, k))
	return nil
}

// initialParameters has δ = 1 and every σ = 1. k has a point for each wire.
func (s session[F, G1, G2]) initialParameters(r r1cs[F], commons *gnarktypes.Commons[G1, G2], k []G1) *gnarktypes.Phase2[G1, G2] {
	p := &gnarktypes.Phase2[G1, G2]{Sigmas: make([]gnarktypes.UpdateProof[G1, G2], len(r.Commitments))}
	p.G1.Delta, p.G2.Delta = s.Curve.G1.Generator, s.Curve.G2.Generator
	p.G1.PKK, p.G1.SigmaCKK = gather(k, r.PrivateWires()), committedPoints(r, k)
	p.G2.Sigma = slices.Repeat([]G2{s.Curve.G2.Generator}, len(r.Commitments))

	// Z has τⁱ·(τⁿ - 1) for i < n - 1, in bit-reversed order.
	n := commons.Domain()
	p.G1.Z = bitReversed(s.G1.Differences(commons.G1.Tau[n:], commons.G1.Tau[:n-1]), n)
	return p
}

func committedPoints[F, G1 comparable](r r1cs[F], k []G1) [][]G1 {
	lists := make([][]G1, len(r.Commitments))
	for i, commitment := range r.Commitments {
		lists[i] = gather(k, circuit.Indices(commitment.PrivateCommitted))
	}
	return lists
}
