package prover

import (
	"context"
	"errors"
	"io"

	"github.com/gnitro/gnitro/internal/engine"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Open is New for a prepared file or a circom .zkey. A regular file is memory-mapped until Close: it may
// be deleted or replaced by renaming meanwhile, but not written to. If it holds a verifying key, as a
// circom key always does, that is the default of WithVerifyingKey. Likewise a prepared file's witness
// generator is the default of WithGenerator.
func Open(path string, opts ...Option) (*Prover, error) {
	return OpenContext(context.Background(), path, opts...)
}

// OpenContext is Open, and stops at the end of a step once ctx is cancelled. The prover outlives ctx.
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
	if c.r1cs != nil {
		if r1cs, err = format.Open(*c.r1cs, ".r1cs file"); err != nil {
			return nil, err
		}
		if c.R1CS, err = r1cs.CircomCircuit(); err != nil {
			return nil, err
		}
	}
	if !c.generatorGiven {
		if c.Generator, err = ownGenerator(ctx, bundle); err != nil {
			return nil, key.Blame(err)
		}
	}
	e, err := engine.Open(ctx, bundle, c.Config)
	if err != nil {
		return nil, key.Blame(err)
	}
	return newProver(e, c, release), nil
}

// ownGenerator returns that of a prepared file, or nil. Only one that another release has compiled takes time.
func ownGenerator(ctx context.Context, bundle *format.Bundle) (*format.Generator, error) {
	g, err := bundle.Generator()
	if err != nil || g == nil || !g.Stale {
		return g, err
	}
	return g, g.Compile(ctx)
}
