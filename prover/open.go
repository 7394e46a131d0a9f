package prover

import (
	"context"
	"errors"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Open is New for a prepared file or a circom .zkey. A regular file is memory-mapped until Close: it may
// be deleted or replaced by renaming meanwhile, but not written to. If it holds a verifying key, as a
// circom key always does, that is the default of WithVerifyingKey.
func Open(path string, opts ...Option) (*Prover, error) {
	return OpenContext(context.Background(), path, opts...)
}

// OpenContext is Open, and gives up once ctx is cancelled. The prover outlives ctx.
func OpenContext(ctx context.Context, path string, opts ...Option) (*Prover, error) {
	return open(ctx, format.Path(path), opts)
}

// OpenBytes is OpenContext for a file's content, such as an embedded one. It uses data in place, which
// must stay unchanged until Close.
func OpenBytes(ctx context.Context, data []byte, opts ...Option) (*Prover, error) {
	return open(ctx, format.Bytes(data), opts)
}

// OpenReaderAt is OpenContext for a file of size bytes, which it copies into memory.
func OpenReaderAt(ctx context.Context, r io.ReaderAt, size int64, opts ...Option) (*Prover, error) {
	if arguments.IsNil(r) {
		return nil, errors.New("the reader is nil")
	}
	return open(ctx, format.Stream("", io.NewSectionReader(r, 0, size)), opts)
}

func open(ctx context.Context, from format.Source, opts []Option) (p *Prover, err error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	var key, r1cs *format.File
	release := func() error { return errors.Join(key.Close(), r1cs.Close()) }
	defer func() {
		if err != nil {
			err = errors.Join(err, release())
		}
	}()
	if key, err = format.Open(from, "key"); err != nil {
		return nil, err
	}
	bundle, err := key.Bundle()
	if err != nil {
		return nil, err
	}
	if bundle.VerifyingKey != nil {
		opts = append([]Option{WithVerifyingKey(bundle.VerifyingKey.VerifyingKey)}, opts...)
	}
	c := newConfig(opts)
	if c.r1csSource != nil {
		if r1cs, err = format.Open(*c.r1csSource, ".r1cs file"); err != nil {
			return nil, err
		}
		if c.r1cs, err = r1cs.CircomCircuit(); err != nil {
			return nil, err
		}
	}
	p, err = newProver(c, func(c config) (engine, error) {
		if bundle.Zkey != nil {
			return loaders[bundle.Circuit.Curve.ID].loadZkey(bundle.Zkey, c)
		}
		return loaders[bundle.Circuit.Curve.ID].loadPrepared(bundle.Prepared, c)
	}, release)
	return p, key.Blame(err)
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
func (p *Prover) VerifyingKey() groth16.VerifyingKey { return p.orZero().vk }

// ParseWitness is r1cs.ParseWitness for the prover's circuit. For a circom key it takes a .wtns file,
// or a JSON array of all wires.
func (p *Prover) ParseWitness(data []byte) (witness.Witness, error) {
	e, err := p.enter(context.Background())
	if err != nil {
		return nil, err
	}
	defer p.leave()
	return format.ReadWitness(format.Bytes(data), e.summary())
}
