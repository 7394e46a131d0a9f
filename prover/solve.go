package prover

import (
	"context"
	"errors"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/engine"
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
	return e.Solve(ctx, w, opts)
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

func enterWith[F comparable](ctx context.Context, p *Prover) (engine.WireEngine[F], error) {
	e, err := p.enter(ctx)
	if err != nil {
		return nil, err
	}
	typed, ok := e.(engine.WireEngine[F])
	if !ok {
		p.leave()
		return nil, errors.New("the wires' type is not fr.Element of the prover's curve")
	}
	return typed, nil
}
