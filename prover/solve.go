package prover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Solve returns the value of every wire, with all constraints checked, and makes no proof. F is the
// curve's fr.Element. The wires are as secret as the witness.
//
// With commitments, the wires hold each commitment's random mask, and are for one proof only: two
// proofs from them would show the same commitments, and so be linked.
func Solve[F comparable](ctx context.Context, p *Prover, w witness.Witness, opts ...gnarkbackend.ProverOption) ([]F, error) {
	e, err := enterWith[F](ctx, p)
	if err != nil {
		return nil, err
	}
	defer p.leave()
	return e.SolveChecked(ctx, w, opts)
}

// ProveWires proves from the value of every wire, as Solve or gnark's solver gives them. It checks
// all constraints. It makes each commitment again, and refuses a challenge wire that differs, so
// opts must name the hash to field that the wires were solved with.
func ProveWires[F comparable](ctx context.Context, p *Prover, wires []F, opts ...gnarkbackend.ProverOption) (groth16.Proof, error) {
	e, err := enterWith[F](ctx, p)
	if err != nil {
		return nil, err
	}
	defer p.leave()
	return e.ProveWires(ctx, wires, opts)
}

// wireEngine is an engine whose scalars are F.
type wireEngine[F comparable] interface {
	SolveChecked(context.Context, witness.Witness, []gnarkbackend.ProverOption) ([]F, error)
	ProveWires(context.Context, []F, []gnarkbackend.ProverOption) (groth16.Proof, error)
}

func enterWith[F comparable](ctx context.Context, p *Prover) (wireEngine[F], error) {
	e, err := p.enter(ctx)
	if err != nil {
		return nil, err
	}
	typed, ok := e.(wireEngine[F])
	if !ok {
		p.leave()
		return nil, errors.New("the wires' type is not fr.Element of the prover's curve")
	}
	return typed, nil
}

// solve finds the wires, and returns the commitments that it made on the way.
func (p *protocol[F, G1, G2]) solve(
	ctx context.Context, wires []F, w witness.Witness, opts []gnarkbackend.ProverOption, log *transcript,
) ([]G1, error) {
	c, err := p.newCommitments(ctx, opts)
	if err != nil {
		return nil, err
	}
	options := c.config.SolverOpts
	if id, masked := p.solver.HintID(solver.MaskHint); masked && log != nil {
		options = append(slices.Clip(options), gnarksolver.OverrideHint(id, log.coins.maskHint))
	}
	if err := stages.Run(ctx, stages.Solve, func() error { return p.solver.Solve(ctx, wires, w, c.commit, options...) }); err != nil {
		if failure := c.failure.Load(); failure != nil && ctx.Err() == nil {
			return nil, *failure
		}
		return nil, err
	}
	record(log, stageCommitments, c.points...)
	record(log, stageWires, wires...)
	return c.points, nil
}

func (p *protocol[F, G1, G2]) SolveChecked(ctx context.Context, w witness.Witness, opts []gnarkbackend.ProverOption) ([]F, error) {
	wires := make([]F, p.solver.Wires)
	_, err := p.solve(ctx, wires, w, opts, nil)
	if err == nil {
		err = p.solver.Check(wires)
	}
	if err != nil {
		clear(wires)
		return nil, err
	}
	return wires, nil
}

func (p *protocol[F, G1, G2]) ProveWires(ctx context.Context, wires []F, opts []gnarkbackend.ProverOption) (groth16.Proof, error) {
	if len(wires) != p.solver.Wires {
		return nil, fmt.Errorf("%w: there are %d wires, and the circuit has %d", witness.ErrInvalidWitness, len(wires), p.solver.Wires)
	}
	if wires[0] != p.Fr.One {
		return nil, fmt.Errorf("%w: wire 0 is not the constant 1", witness.ErrInvalidWitness)
	}
	c, err := p.newCommitments(ctx, opts)
	if err != nil {
		return nil, err
	}
	for i, commitment := range p.solver.Commitments {
		challenge, err := p.solver.CommitTo(i, wires, c.commit)
		if err != nil {
			return nil, err
		}
		if challenge != wires[commitment.CommitmentIndex] {
			return nil, fmt.Errorf("%w: wire %d is not the challenge of commitment %d under this key and hash to field",
				witness.ErrInvalidWitness, commitment.CommitmentIndex, i)
		}
	}
	return p.proveWith(ctx, nil, func(buffer []F) ([]G1, error) {
		parallel.Ranges(len(wires), 1<<16, func(begin, end int) { copy(buffer[begin:end], wires[begin:end]) })
		return c.points, nil
	})
}
