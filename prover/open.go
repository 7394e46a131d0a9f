package prover

import (
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/prepared"
	"github.com/gnitro/gnitro/internal/solver"
)

// Open is New for a prepared file or a circom .zkey. The file is memory-mapped until Close: it may be
// deleted or replaced by renaming meanwhile, but not written to. If it holds a verifying key, as a
// circom key always does, that is the default of WithVerifyingKey.
func Open(path string, opts ...Option) (*Prover, error) {
	if circomfile.KindAt(path) != "" {
		return openZkey(path, opts)
	}
	file, err := prepared.Open(path)
	if err != nil {
		return nil, err
	}
	vk, err := file.VerifyingKey()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return openMapped(path, vk, file.Close, opts, func(c config) (engine, error) {
		return loaders[file.Circuit.Curve.ID].loadPrepared(file, c)
	})
}

// openMapped calls unmap when the prover is closed, or at once if there is none.
func openMapped(path string, vk groth16.VerifyingKey, unmap func() error, opts []Option, load func(config) (engine, error)) (p *Prover, err error) {
	if vk != nil {
		opts = append([]Option{WithVerifyingKey(vk)}, opts...)
	}
	c, release := newConfig(opts), unmap
	if c.r1csPath != nil {
		r1cs, err := circomfile.OpenCircuit(*c.r1csPath)
		if err != nil {
			return nil, errors.Join(err, unmap())
		}
		c.r1cs, release = r1cs, func() error { return errors.Join(unmap(), r1cs.Close()) }
	}
	if p, err = newProver(c, load, release); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), release())
	}
	return p, nil
}

func (t typed[F, G1, G2]) loadPrepared(file *prepared.File, c config) (engine, error) {
	contents, err := prepared.Load[F, G1, G2](file)
	if err != nil {
		return nil, err
	}
	matrices := func() (circuit.Matrices[F], error) { return contents.Matrices, nil }
	if file.Circuit.Circom {
		return t.loadCircom(c, contents.Key, &file.Circuit, file.R1CS(), matrices)
	}
	return load(t.Curve, c, contents.Key, &file.Circuit, func() (*solver.Solver[F], error) {
		if contents.Solver.Stale() != nil {
			return solver.New(contents.System, c.solver)
		}
		return solver.FromCache(contents.System, contents.Solver, c.solver)
	}, matrices)
}

// VerifyingKey returns the key that proofs are checked against, or nil.
func (p *Prover) VerifyingKey() groth16.VerifyingKey { return p.vk }

// ParseWitness is r1cs.ParseWitness for the prover's circuit. For a circom key it takes a .wtns file,
// or a JSON array of all wires.
func (p *Prover) ParseWitness(data []byte) (witness.Witness, error) {
	e := p.enter()
	if e == nil {
		return nil, ErrClosed
	}
	defer p.leave()
	if e.summary().Circom {
		return circomfile.DecodeWitness(data, e.summary())
	}
	return gnarkfile.DecodeFullWitness(data, e.summary())
}
