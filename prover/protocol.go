package prover

import (
	"cmp"
	"context"
	"errors"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/solver"
)

// engine is a loaded prover on any curve.
type engine interface {
	// prove takes a nil transcript everywhere but in a cross-check.
	prove(context.Context, witness.Witness, []gnarkbackend.ProverOption, *transcript) (groth16.Proof, error)
	precompute(context.Context) error
	whyGnarkSolver() error
	summary() *circuit.Summary
	close() error
}

// protocol is Groth16 with gnark's commitments.
type protocol[F, G1, G2 comparable] struct {
	*curve.Curve[F, G1, G2]
	solver      *solver.Solver[F]
	alpha       G1
	beta, delta G2
	device      *device[F, G1, G2]
}

func (p *protocol[F, G1, G2]) whyGnarkSolver() error { return p.solver.WhyGnark }

func (p *protocol[F, G1, G2]) summary() *circuit.Summary { return &p.solver.Summary }

func (p *protocol[F, G1, G2]) close() error { return p.device.close() }

func (p *protocol[F, G1, G2]) precompute(ctx context.Context) error { return p.device.tables.wait(ctx) }

func (p *protocol[F, G1, G2]) prove(
	ctx context.Context, w witness.Witness, opts []gnarkbackend.ProverOption, log *transcript,
) (groth16.Proof, error) {
	wires, err := p.device.buffers.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer p.device.buffers.giveBack(wires)
	commitments, err := p.solve(ctx, wires, w, opts, log)
	if err != nil {
		return nil, err
	}
	return p.proveSolved(ctx, wires, commitments, log)
}

func (p *protocol[F, G1, G2]) proveSolved(
	ctx context.Context, wires []F, commitments []G1, log *transcript,
) (groth16.Proof, error) {
	sums, err := p.device.sums(ctx, wires, log)
	if errors.As(err, new(brokenRow)) {
		return nil, cmp.Or(p.solver.Check(wires), err)
	} else if err != nil {
		return nil, err
	}

	// The unblinded proof is a function of the witness, and never leaves this function.
	g1, g2 := p.G1, p.G2
	a := g1.Add(p.alpha, sums.a)
	b := g2.Add(p.beta, sums.b)
	c := g1.Add(sums.k, sums.z)
	if err := p.checkUnblinded(a, b, c); err != nil {
		return nil, err
	}

	// Re-randomising gives a proof distributed as an ordinary one, with no need of B in G1.
	r, t, err := p.blinding(log)
	if err != nil {
		return nil, err
	}
	proof := curve.Proof[G1, G2]{
		Ar:          g1.Mul(a, *p.Fr.Inverse(new(F), &r)),
		Bs:          g2.Mul(g2.Add(b, g2.Mul(p.delta, t)), r),
		Krs:         g1.Add(c, g1.Mul(a, t)),
		Commitments: commitments,
	}
	if proof.CommitmentPok, err = p.foldKnowledge(sums.knowledge, wires); err != nil {
		return nil, err
	}
	p.device.tables.proved()
	return p.NewProof(&proof), nil
}

// checkUnblinded refuses points that blinding would not hide. A sound key gives none.
func (p *protocol[F, G1, G2]) checkUnblinded(a G1, b G2, c G1) error {
	var infinity G1
	if a == infinity {
		return errors.New("the proving key puts A at infinity, where it cannot be blinded")
	}
	if !p.G1.InSubgroup(a) || !p.G2.InSubgroup(b) || !p.G1.InSubgroup(c) {
		return errors.New("the proof is off the curve or outside its subgroup: the proving key is damaged")
	}
	return nil
}

func (p *protocol[F, G1, G2]) blinding(log *transcript) (r, t F, err error) {
	if log != nil {
		return *p.Fr.SetBytes(&r, log.coins.r[:]), *p.Fr.SetBytes(&t, log.coins.t[:]), nil
	}
	_, err = p.Fr.SetRandom(&t)
	err = cmp.Or(err, p.Fr.SetRandomUnit(&r))
	return r, t, err
}
