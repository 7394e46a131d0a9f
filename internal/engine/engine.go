// Package engine puts a prover together: the protocol, a key kept on a back end, and an adapter for the
// toolchain that the circuit comes from. It hides the curve's types from package prover.
package engine

import (
	"context"
	"errors"
	"fmt"

	gnarkbackend "github.com/consensys/gnark/backend"
	gnarkgroth16 "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Options are gnark's, for one proof.
type Options = []gnarkbackend.ProverOption

// Engine is a loaded prover on any curve. It is safe for concurrent use, but for Close.
type Engine interface {
	// Prove takes a nil transcript everywhere but in a cross-check.
	Prove(context.Context, witness.Witness, Options, *groth16.Transcript) (gnarkgroth16.Proof, error)
	// ProveBytes also returns the public witness.
	ProveBytes(context.Context, []byte, Options) (gnarkgroth16.Proof, witness.Witness, error)
	ParseWitness([]byte) (witness.Witness, error)
	Precompute(context.Context) error
	// WhyGnarkSolver is nil where gnark's solver is not used.
	WhyGnarkSolver() error
	Sizes() (circuit *circuit.Summary, domain int)
	Memory() (held int, needs ops.Needs)
	Close() error
}

// WireEngine is an Engine whose scalars are F.
type WireEngine[F comparable] interface {
	Solve(context.Context, witness.Witness, Options) ([]F, error)
	ProveWires(context.Context, []F, Options) (gnarkgroth16.Proof, error)
}

// adapter is what differs between gnark's circuits and circom's, besides the quotient.
type adapter[F comparable] interface {
	ParseWitness([]byte) (witness.Witness, error)
	WhyGnarkSolver() error
	FromWitness(witness.Witness) groth16.Witness[F]
	// FromBytes also fills in read. Where it cannot read the bytes, its error wraps witness.ErrInvalidWitness.
	FromBytes(data []byte, read *readWitness) groth16.Witness[F]
	NewAttempt() solver.Attempt[F]
	// CheckRows returns gnark's error for the first constraint that the wires break.
	CheckRows(wires []F) error
	// Explain says whether the wires or the prover are to blame for a failed proof. checkKey may
	// find that a card's copy of the key is, and overwrites the wires.
	Explain(failure error, wires []F, checkKey func() error) error
}

// readWitness is what reading a witness's bytes yields besides the wires.
type readWitness struct {
	public witness.Witness
	// calculatedBy is nil unless a generator has calculated the wires.
	calculatedBy *format.Generator
}

type engine[F, G1, G2 comparable] struct {
	*residency.Key[F, G1, G2]
	protocol groth16.Protocol[F, G1, G2]
	adapter  adapter[F]
	// reveal lets errors show secret values.
	reveal bool
}

func (e *engine[F, G1, G2]) WhyGnarkSolver() error { return e.adapter.WhyGnarkSolver() }

func (e *engine[F, G1, G2]) Sizes() (*circuit.Summary, int) {
	return e.protocol.Circuit, e.protocol.Key.DomainSize
}

func (e *engine[F, G1, G2]) ParseWitness(data []byte) (witness.Witness, error) {
	return e.adapter.ParseWitness(data)
}

func (e *engine[F, G1, G2]) Prove(ctx context.Context, w witness.Witness, opts Options, t *groth16.Transcript) (gnarkgroth16.Proof, error) {
	return e.prove(ctx, e.adapter.FromWitness(w), opts, t)
}

func (e *engine[F, G1, G2]) ProveBytes(ctx context.Context, data []byte, opts Options) (gnarkgroth16.Proof, witness.Witness, error) {
	var read readWitness
	proof, err := e.prove(ctx, e.adapter.FromBytes(data, &read), opts, nil)
	if err != nil {
		return nil, nil, read.calculatedBy.Explain(e.blameWitness(err))
	}
	return proof, read.public, nil
}

// blameWitness takes a broken constraint or a hint's failure for a refusal of the witness. Other errors pass unchanged.
func (e *engine[F, G1, G2]) blameWitness(err error) error {
	var failure *solver.HintError
	isHint := errors.As(err, &failure)
	if isHint && !e.reveal {
		return fmt.Errorf("%w: %s fails on it, with a message that is hidden", witness.ErrInvalidWitness, failure.Hint())
	}
	if _, unsatisfied := gnarktypes.AsUnsatisfied(e.protocol.Info, err); unsatisfied || isHint {
		return fmt.Errorf("%w: %w", witness.ErrInvalidWitness, err)
	}
	return err
}

// prove starts again where a native hint was to blame.
func (e *engine[F, G1, G2]) prove(ctx context.Context, w groth16.Witness[F], opts Options, t *groth16.Transcript) (gnarkgroth16.Proof, error) {
	for {
		proof, err := e.proveOnce(ctx, e.adapter.NewAttempt(), w, opts, t)
		if !errors.Is(err, errRetry) {
			return proof, err
		}
		t.Reset()
	}
}

var errRetry = errors.New("a native hint differs from gnark's")

func (e *engine[F, G1, G2]) proveOnce(
	ctx context.Context, attempt solver.Attempt[F], w groth16.Witness[F], opts Options, t *groth16.Transcript,
) (gnarkgroth16.Proof, error) {
	workspace, err := e.NewWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	proof, err := e.protocol.Prove(ctx, workspace, w, opts, t)
	if err == nil {
		return gnarktypes.NewProof(e.protocol.Curve, proof), nil
	}
	err = e.adapter.Explain(err, workspace.Wires(), func() error { return workspace.CheckKeyIfDue(ctx) })
	if attempt.ShouldRetry(ctx, err, workspace.Wires()) {
		return nil, errRetry
	}
	if errors.Is(err, groth16.ErrInvalidProof) {
		// If a device's copy of the key is to blame, the next proof will have a fresh one.
		err = errors.Join(err, e.Unload())
	}
	return nil, err
}

func (e *engine[F, G1, G2]) Solve(ctx context.Context, w witness.Witness, opts Options) ([]F, error) {
	wires := make([]F, e.protocol.Circuit.Wires)
	for {
		attempt := e.adapter.NewAttempt()
		_, err := e.protocol.Solve(ctx, e.Key, wires, solver.Callbacks[F]{}, e.adapter.FromWitness(w), opts, nil)
		if err == nil {
			err = e.adapter.CheckRows(wires)
		}
		if err == nil {
			return wires, nil
		}
		if !attempt.ShouldRetry(ctx, err, wires) {
			clear(wires)
			return nil, err
		}
	}
}

func (e *engine[F, G1, G2]) ProveWires(ctx context.Context, given []F, opts Options) (gnarkgroth16.Proof, error) {
	c := e.protocol.Circuit
	if len(given) != c.Wires {
		return nil, fmt.Errorf("%w: there are %d wires, and the circuit has %d", witness.ErrInvalidWitness, len(given), c.Wires)
	}
	if given[0] != e.protocol.Fr.One {
		return nil, fmt.Errorf("%w: wire 0 is not the constant 1", witness.ErrInvalidWitness)
	}
	return e.proveOnce(ctx, solver.Attempt[F]{}, func(_ context.Context, wires []F, callbacks solver.Callbacks[F], _ ...gnarksolver.Option) error {
		parallel.Copy(wires, given)
		for i, commitment := range c.Commitments {
			challenge, err := solver.CommitTo(c, i, wires, callbacks.Commit)
			if err != nil {
				return err
			}
			if challenge != wires[commitment.CommitmentIndex] {
				return fmt.Errorf("%w: wire %d is not the challenge of commitment %d under this key and hash to field",
					witness.ErrInvalidWitness, commitment.CommitmentIndex, i)
			}
		}
		return nil
	}, opts, nil)
}
