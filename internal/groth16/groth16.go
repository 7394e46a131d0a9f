// Package groth16 is the proving protocol, with gnark's commitments: solve, sums, blind, check.
//
// This file has the steps in order. sums.go, points.go, tail.go and quotient.go have the arithmetic on a device,
// commitments.go what happens in the middle of solving, blind.go the randomness, and check.go the verifier's
// equations. checkqueue.go decides which proofs are checked together.
package groth16

import (
	"context"
	"errors"
	"slices"

	gnarkbackend "github.com/consensys/gnark/backend"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// ErrInvalidProof is wrapped by the error for a proof that failed the prover's own checks.
var ErrInvalidProof = errors.New("the proof came out invalid")

// Protocol proves statements of one circuit with one key. It is safe for concurrent use.
type Protocol[F, G1, G2 comparable] struct {
	*curve.Curve[F, G1, G2]
	Circuit *circuit.Summary
	Key     *provingkey.Key[G1, G2]
	// VerifyingKey, unless it is nil, checks each proof.
	VerifyingKey *gnarktypes.VerifyingKey[G1, G2]

	delta    fixedBase[F, G2]
	equation lazyEquation[G1, G2]
	checks   checkQueue[claim[F, G1, G2]]
}

// Witness writes the value of every wire. It asks callbacks for each commitment's challenge, and may report its progress.
type Witness[F comparable] func(ctx context.Context, wires []F, callbacks solver.Callbacks[F], opts ...gnarksolver.Option) error

// Committer makes commitment number i. It calls values to have the committed values written.
type Committer[F, G1 comparable] interface {
	Commit(ctx context.Context, i int, values func([]F)) (G1, error)
}

// Workspace is where one proof's arithmetic happens.
type Workspace[F, G1, G2 comparable] interface {
	Committer[F, G1]
	// Wires has room for every wire.
	Wires() []F
	// Solved is the solver's callback of that name. It may start on the sums of those wires, and returns at once.
	Solved(count int)
	// TakeTail is also the solver's callback. Where it takes the tail, Sums solves that.
	TakeTail(*solver.Tail[F]) bool
	// Sums returns the sums of all the wires. It wipes those once they are known to satisfy every row.
	Sums(context.Context, *Transcript) (*Sums[G1, G2], error)
}

// Prove takes a nil transcript everywhere but in a cross-check, which also does its own checking.
func (p *Protocol[F, G1, G2]) Prove(
	ctx context.Context, on Workspace[F, G1, G2], w Witness[F], opts []gnarkbackend.ProverOption, transcript *Transcript,
) (*gnarktypes.Proof[G1, G2], error) {
	p.checks.underWay.Add(1)
	defer p.checks.underWay.Add(-1)
	callbacks := solver.Callbacks[F]{Solved: on.Solved, TakeTail: on.TakeTail}
	if transcript != nil { // The host solves the tail too, so that a cross-check can tell the solver's faults from a device's.
		callbacks.TakeTail = func(tail *solver.Tail[F]) bool { on.TakeTail(tail); return false }
	}
	commitments, err := p.Solve(ctx, on, on.Wires(), callbacks, w, opts, transcript)
	if err != nil {
		return nil, err
	}
	statement, err := p.statementOf(on.Wires())
	if err != nil {
		return nil, err
	}
	sums, err := on.Sums(ctx, transcript)
	if err != nil {
		return nil, err
	}
	sums.record(transcript, p.G1.Add)
	proof := &gnarktypes.Proof[G1, G2]{Commitments: commitments, CommitmentPok: p.fold(sums.Knowledge, statement.fold)}
	if err := p.blind(proof, sums, transcript); err != nil {
		return nil, err
	}
	if p.VerifyingKey != nil && transcript == nil {
		if err := stages.Run(ctx, stageCheck, func() error { return p.check(claim[F, G1, G2]{proof, statement}) }); err != nil {
			return nil, err
		}
	}
	return proof, nil
}

// Solve finds the wires, and returns the commitments that it made on the way. It adds Commit to the callbacks.
func (p *Protocol[F, G1, G2]) Solve(
	ctx context.Context, on Committer[F, G1], wires []F, callbacks solver.Callbacks[F],
	w Witness[F], opts []gnarkbackend.ProverOption, transcript *Transcript,
) ([]G1, error) {
	c, err := p.newCommitments(ctx, on, opts)
	if err != nil {
		return nil, err
	}
	options := c.config.SolverOpts
	if id, masked := p.Circuit.HintID(solver.MaskHint); masked && transcript != nil {
		options = append(slices.Clip(options), gnarksolver.OverrideHint(id, transcript.randomness.maskHint))
	}
	callbacks.Commit = c.commit
	if err := stages.Run(ctx, stages.Solve, func() error { return w(ctx, wires, callbacks, options...) }); err != nil {
		if failure := c.failure.Load(); failure != nil && ctx.Err() == nil {
			return nil, *failure
		}
		return nil, err
	}
	Record(transcript, stageCommitments, c.points...)
	Record(transcript, stageWires, wires...)
	return c.points, nil
}

// statement is what the verifier knows.
type statement[F comparable] struct {
	// values are those of the public wires, and then the commitments' challenges.
	values []F
	// fold is the hash of those challenges. Its powers combine the commitments' proofs of knowledge.
	fold F
}

func (p *Protocol[F, G1, G2]) statementOf(wires []F) (s statement[F], err error) {
	for _, wire := range p.Circuit.VerifierWires() {
		s.values = append(s.values, wires[wire])
	}
	if challenges := s.values[p.Circuit.Public:]; len(challenges) > 0 {
		s.fold, err = p.foldChallenge(challenges)
	}
	return s, err
}
