package prover

import (
	"context"
	"errors"
	"fmt"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// ProveBytes is ParseWitness and Prove in one, for witnesses from others. It also returns the public
// witness. It is faster on a .wtns file, which it decodes straight into the upload buffer.
//
// Every error that data is to blame for wraps witness.ErrInvalidWitness, and is safe to show: a hint's
// own message, which may quote its inputs, is kept only with WithValuesInErrors.
func (p *Prover) ProveBytes(
	ctx context.Context, data []byte, opts ...gnarkbackend.ProverOption,
) (proof groth16.Proof, public witness.Witness, err error) {
	e, err := p.enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer p.leave()
	return e.proveBytes(ctx, data, opts)
}

func (p *protocol[F, G1, G2]) proveBytes(
	ctx context.Context, data []byte, opts []gnarkbackend.ProverOption,
) (proof groth16.Proof, public witness.Witness, err error) {
	proof, err = p.proveWith(ctx, nil, func(wires []F) (commitments []G1, err error) {
		if p.solver.Circom {
			return nil, stages.Run(ctx, stages.Solve, func() (err error) {
				public, err = format.Read(format.Bytes(data), "witness", func(f *format.File) (witness.Witness, error) {
					return f.CircomWitness(p.summary(), func(v circomfile.Values) (witness.Witness, error) { return circomfile.DecodeWires(wires, p.Fr, v) })
				})
				return err
			})
		}
		w, err := format.ReadWitness(format.Bytes(data), p.summary())
		if err != nil {
			return nil, blameWitness(err)
		}
		inputs, _ := p.Fr.Values(w.Vector())
		defer parallel.Clear(inputs)
		if public, err = w.Public(); err != nil {
			return nil, err
		}
		commitments, err = p.solve(ctx, wires, w, opts, nil)
		return commitments, p.blameHint(err)
	})
	if _, unsatisfied := p.Unsatisfied(err); unsatisfied {
		err = blameWitness(err)
	}
	if err != nil {
		return nil, nil, err
	}
	return proof, public, nil
}

func blameWitness(err error) error {
	if errors.Is(err, witness.ErrInvalidWitness) {
		return err
	}
	return fmt.Errorf("%w: %w", witness.ErrInvalidWitness, err)
}

// blameHint takes a hint's failure for its refusal of the witness. Other errors pass unchanged.
func (p *protocol[F, G1, G2]) blameHint(err error) error {
	var failure *solver.HintError
	switch {
	case !errors.As(err, &failure) || errors.As(err, new(commitError)):
		return err
	case p.fleet.config.solver.Reveal:
		return blameWitness(err)
	}
	return blameWitness(fmt.Errorf("%s fails on it, with a message that is hidden", failure.Hint()))
}
