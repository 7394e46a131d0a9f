package prover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// engine is a loaded prover on any curve.
type engine interface {
	// prove takes a nil transcript everywhere but in a cross-check.
	prove(context.Context, witness.Witness, []gnarkbackend.ProverOption, *transcript) (groth16.Proof, error)
	proveBytes(context.Context, []byte, []gnarkbackend.ProverOption) (groth16.Proof, witness.Witness, error)
	precompute(context.Context) error
	whyGnarkSolver() error
	summary() *circuit.Summary
	close() error
}

// protocol is Groth16 with gnark's commitments.
type protocol[F, G1, G2 comparable] struct {
	*curve.Curve[F, G1, G2]
	solver   *solver.Solver[F]
	fleet    *fleet[F, G1, G2]
	verifier *verifier[F, G1, G2] // May be nil.

	wires     buffers[F]
	committed []buffers[F]
	// background is the work that cancelled calls have left behind.
	background sync.WaitGroup
}

func (p *protocol[F, G1, G2]) whyGnarkSolver() error { return p.solver.WhyGnark }

func (p *protocol[F, G1, G2]) summary() *circuit.Summary { return &p.solver.Summary }

func (p *protocol[F, G1, G2]) close() error {
	p.background.Wait()
	return p.fleet.close()
}

func (p *protocol[F, G1, G2]) precompute(ctx context.Context) error {
	_, err := abandonable(ctx, &p.background, func() (struct{}, error) { return struct{}{}, p.fleet.precompute(ctx) })
	return err
}

func (p *protocol[F, G1, G2]) prove(
	ctx context.Context, w witness.Witness, opts []gnarkbackend.ProverOption, log *transcript,
) (groth16.Proof, error) {
	return p.proveWith(ctx, log, func(wires []F) ([]G1, error) { return p.solve(ctx, wires, w, opts, log) })
}

// proveWith lends fill a buffer for the wires, and takes the commitments that it returns.
func (p *protocol[F, G1, G2]) proveWith(ctx context.Context, log *transcript, fill func(wires []F) ([]G1, error)) (groth16.Proof, error) {
	wires, err := p.wires.borrow(ctx)
	if err != nil {
		return nil, err
	}
	release, filled := sync.OnceFunc(func() { p.wires.giveBack(wires) }), false
	defer func() {
		if !filled {
			release()
		}
	}()
	commitments, err := fill(wires)
	if filled = err == nil; !filled {
		return nil, err
	}
	return abandonable(ctx, &p.background, func() (groth16.Proof, error) {
		defer release()
		proof, err := p.proveSolved(ctx, wires, release, commitments, log)
		if errors.Is(err, ErrInvalidProof) {
			// If a device's copy of the key is to blame, the next proof will have a fresh one.
			err = errors.Join(err, p.fleet.unload())
		}
		return proof, err
	})
}

// proveSolved calls release as soon as it has no more use for the wires.
func (p *protocol[F, G1, G2]) proveSolved(
	ctx context.Context, wires []F, release func(), commitments []G1, log *transcript,
) (groth16.Proof, error) {
	var public []F
	for _, wire := range p.solver.VerifierWires() {
		public = append(public, wires[wire])
	}
	if p.solver.Circom { // Its wires may yet have to explain a refusal.
		release = func() {}
	}
	var s *sums[G1, G2]
	by, err := p.fleet.inTurn(ctx, func(d *device[F, G1, G2]) (err error) {
		s, err = d.sums(ctx, wires, release, log)
		return err
	})
	if errors.As(err, new(brokenRow)) {
		return nil, cmp.Or(p.solver.Check(wires), fmt.Errorf("%w: %w", ErrInvalidProof, err))
	} else if err != nil {
		return nil, err
	}

	proof := &curve.Proof[G1, G2]{Commitments: commitments}
	fold, err := p.foldChallenge(public[p.solver.Public:])
	if err != nil {
		return nil, err
	}
	for _, knowledge := range slices.Backward(s.knowledge) {
		proof.CommitmentPok = p.G1.Add(p.G1.Mul(proof.CommitmentPok, fold), knowledge)
	}
	if err := p.blind(proof, s, log); err != nil {
		return nil, err
	}
	if p.verifier != nil && log == nil { // A cross-check verifies once it has compared.
		if err := stages.Run(ctx, "self-check", func() error { return p.selfCheck(ctx, by, proof, wires, public, fold) }); err != nil {
			return nil, err
		}
	}
	return p.NewProof(proof), nil
}

func (p *protocol[F, G1, G2]) selfCheck(
	ctx context.Context, by *member[F, G1, G2], proof *curve.Proof[G1, G2], wires, public []F, fold F,
) error {
	if ok, err := p.verifier.accepts(proof, public, fold); ok || err != nil {
		return err
	}
	err := fmt.Errorf("%w: the verifying key refuses it, so the keys are another circuit's, or memory was corrupted", ErrInvalidProof)
	if p.solver.Circom {
		return p.explainRefusal(ctx, by, wires, err)
	}
	return err
}

// blind completes a proof. Its unblinded form is a function of the witness, and never leaves this function.
func (p *protocol[F, G1, G2]) blind(proof *curve.Proof[G1, G2], s *sums[G1, G2], log *transcript) error {
	g1, g2, key := p.G1, p.G2, p.fleet.key
	a := g1.Add(key.Alpha, s.a)
	b := g2.Add(key.Beta, s.b)
	c := g1.Add(s.k, s.z)
	*s = sums[G1, G2]{}
	if err := p.checkUnblinded(a, b, append([]G1{a, c, proof.CommitmentPok}, proof.Commitments...)); err != nil {
		return err
	}

	// Re-randomising gives a proof distributed as an ordinary one, with no need of B in G1.
	r, t, err := p.blinding(log)
	if err != nil {
		return err
	}
	proof.Ar = g1.Mul(a, *p.Fr.Inverse(new(F), &r))
	proof.Bs = g2.Mul(g2.Add(b, g2.Mul(key.Delta, t)), r)
	proof.Krs = g1.Add(c, g1.Mul(a, t))
	return nil
}

// checkUnblinded refuses points that blinding would not hide. A sound key gives none.
func (p *protocol[F, G1, G2]) checkUnblinded(a G1, b G2, inG1 []G1) error {
	var infinity G1
	if a == infinity {
		return errors.New("the proving key puts A at infinity, where it cannot be blinded")
	}
	if !p.G2.InSubgroup(b) || slices.ContainsFunc(inG1, func(point G1) bool { return !p.G1.InSubgroup(point) }) {
		return fmt.Errorf("%w: it is off the curve or outside its subgroup, so the proving key is damaged, in its file or in memory", ErrInvalidProof)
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
