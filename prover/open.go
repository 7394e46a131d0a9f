package prover

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/prepared"
	"github.com/gnitro/gnitro/internal/solver"
)

// Open is New for a file from setup.Prepare or `prove prepare`. The file is memory-mapped until Close:
// it may be deleted or replaced by renaming meanwhile, but not written to. If it holds a verifying key, that is
// the default of WithVerifyingKey.
func Open(path string, opts ...Option) (*Prover, error) {
	file, err := prepared.Open(path)
	if err != nil {
		return nil, err
	}
	vk, err := file.VerifyingKey()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if vk != nil {
		opts = append([]Option{WithVerifyingKey(vk)}, opts...)
	}
	p, err := newProver(func(c config) (engine, error) {
		e, err := loaders[file.Circuit.Curve.ID].loadPrepared(file, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return e, nil
	}, file.Close, opts)
	if err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	return p, nil
}

func (t typed[F, G1, G2]) loadPrepared(file *prepared.File, c config) (engine, error) {
	contents, err := prepared.Load[F, G1, G2](file)
	if err != nil {
		return nil, err
	}
	return load(t.Curve, c, contents.Key, &contents.System.Summary, func() (*solver.Solver[F], error) {
		if contents.Solver.Stale() != nil {
			return solver.New(contents.System, c.solver)
		}
		return solver.FromCache(contents.System, contents.Solver, c.solver)
	}, func() (circuit.Matrices[F], error) { return contents.Matrices, nil })
}

// VerifyingKey returns the key that proofs are checked against, or nil.
func (p *Prover) VerifyingKey() groth16.VerifyingKey { return p.vk }

// ParseWitness is r1cs.ParseWitness for the prover's circuit.
func (p *Prover) ParseWitness(data []byte) (witness.Witness, error) {
	e := p.enter()
	if e == nil {
		return nil, ErrClosed
	}
	defer p.leave()
	return gnarkfile.DecodeFullWitness(data, e.summary())
}
