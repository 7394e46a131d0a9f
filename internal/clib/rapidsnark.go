package clib

// The functions of prover.h and verifier.h.

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/rapidsnark"
	"github.com/gnitro/gnitro/internal/support/snapshot"
)

// Request is the arguments that rapidsnark's three proving functions share.
type Request struct {
	Witness       []byte
	Proof, Public Output
}

func (r Request) check() error {
	return cmp.Or(r.Proof.check("proof"), r.Public.check("public inputs"))
}

// PublicSize is the capacity that suffices for the public inputs of a key. It does not load the key.
func (l *Library) PublicSize(from Source) (size int, err error) {
	r, err := from.open()
	if err != nil {
		return 0, fmt.Errorf("read the key: %w", err)
	}
	defer r.close()
	source := format.Bytes(from.buffer)
	if from.isPath {
		// This maps the file, to read only its headers. If it is cut short meanwhile, Call makes an error of the fault.
		source = format.Path(from.path)
	}
	f, err := format.Open(source, "key")
	if err != nil {
		return 0, err
	}
	defer func() { _ = f.Close() }()
	bundle, err := f.Bundle()
	if err != nil {
		return 0, err
	}
	return rapidsnark.PublicSize(bundle.Circuit.Public - 1), nil
}

// Create loads a copy of a .zkey or a prepared file, apart from the cache, so that closing it frees its memory.
func (l *Library) Create(from Source) (Handle, error) {
	r, err := from.open()
	if err != nil {
		return 0, fmt.Errorf("read the key: %w", err)
	}
	defer r.close()
	if err := r.checkBundle(); err != nil {
		return 0, err
	}
	content, err := r.copy()
	if err != nil {
		return 0, err
	}
	k, err := loadBundle(r.path, content)
	if err != nil {
		return 0, errors.Join(err, content.Free())
	}
	k.snapshots = []snapshot.Copy{content}
	return l.add(k), nil
}

// ProveWith proves with an open key.
func (l *Library) ProveWith(h Handle, r Request) error {
	k, err := l.find(h)
	if err = cmp.Or(err, r.check()); err != nil {
		return err
	}
	return k.answer(r)
}

// ProveOnce proves with a key that it finds in the cache, or loads into it.
func (l *Library) ProveOnce(from Source, r Request) error {
	if err := r.check(); err != nil {
		return err
	}
	return l.cache.use(from, func(k *key) error { return k.answer(r) })
}

func (k *key) answer(r Request) error {
	if _, _, err := k.chooseForm([]string{"format=" + proofform.Snarkjs}); err != nil {
		return err
	}
	proof, public, err := k.ProveBytes(context.Background(), r.Witness)
	if err != nil {
		if values, other := circomfile.SplitWitness(r.Witness); other == nil && values.Len() != k.info.Wires {
			return witnessLengthError{err}
		}
		return err
	}
	proofText, publicText, err := rapidsnark.Encode(proof, public)
	if err != nil {
		return err
	}
	return writeAll(text{"proof", proofText, r.Proof}, text{"public inputs", publicText, r.Public})
}

// witnessLengthError marks the error for a .wtns file with another number of wires than the key.
type witnessLengthError struct{ error }

// Verify takes the three JSON texts, and returns nil for a valid proof.
func Verify(proof, public, verifyingKey []byte) error {
	var files [3]*format.File
	for i, content := range [][]byte{verifyingKey, public, proof} {
		var err error
		if files[i], err = format.Open(format.Bytes(content), "JSON"); err != nil { // Bytes need no closing.
			return err
		}
	}
	return rapidsnark.Verify(files[0], files[1], files[2])
}
