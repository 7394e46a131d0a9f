// Package catalog finds the circuits in a folder.
package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/prover"
)

// Circuit is a mapped file.
type Circuit struct {
	circuit.Summary
	Toolchain  *format.Toolchain
	Name, Path string
	// Queue comes from the name and the key, so a worker with another key never sees the circuit's jobs.
	Queue string
	// SelfChecked holds where the file has a verifying key.
	SelfChecked bool
	// Unchecked holds for a prepared file whose points were not checked when it was made.
	Unchecked bool
	// Generator is nil unless a circom key has one, and so takes an input.json. All workers share it.
	Generator *format.Generator
	// WhyNoGenerator says why the .wasm beside the key is left out, or is nil.
	WhyNoGenerator error

	// The file stays mapped, so the key that was checked is the one that proves, whatever becomes of its path.
	file   *format.File
	bundle *format.Bundle
}

// Catalog is in order of name.
type Catalog []*Circuit

var validName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9._-]*$`)

// Read takes every NAME.gnitro and NAME.zkey but hidden ones, and fails on any that it cannot read.
func Read(folder string) (all Catalog, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("read the folder of circuits: %w", err)
	}
	for _, entry := range entries {
		if kind := filepath.Ext(entry.Name()); kind == ".gnitro" || kind == ".zkey" {
			if err := all.add(filepath.Join(folder, entry.Name())); err != nil {
				return nil, errors.Join(err, all.Close())
			}
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no NAME.gnitro and no NAME.zkey: 'prove prepare' makes the first from gnark's files", folder)
	}
	slices.SortFunc(all, func(a, b *Circuit) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

func (all *Catalog) add(path string) error {
	file := filepath.Base(path)
	c := &Circuit{Name: strings.TrimSuffix(file, filepath.Ext(file)), Path: path}
	if strings.HasPrefix(file, ".") {
		return nil
	} else if !validName.MatchString(c.Name) {
		return fmt.Errorf("%s: a circuit's name may have only ASCII letters, digits, dots, hyphens and underscores", path)
	}
	if err := c.open(); err != nil {
		return err
	}
	// NAME.gnitro comes before NAME.zkey, and is kept since it loads faster.
	switch other := all.Find(c.Name); {
	case other == nil:
		*all = append(*all, c)
		return c.findGenerator()
	case other.Queue != c.Queue:
		return errors.Join(fmt.Errorf("%s and %s have one name and different keys: remove or rename one", other.Path, path), c.file.Close())
	}
	return c.file.Close()
}

func (c *Circuit) open() (err error) {
	if c.file, err = format.Open(format.Path(c.Path), "circuit"); err != nil {
		return err
	}
	if c.bundle, err = c.file.Bundle(); err != nil {
		return errors.Join(err, c.file.Close())
	}
	c.Summary, c.SelfChecked = *c.bundle.Circuit, c.bundle.VerifyingKey != nil
	c.Toolchain, c.Unchecked = c.bundle.Toolchain, c.bundle.Unchecked
	setup, err := c.bundle.SetupID()
	if err != nil {
		return errors.Join(c.file.Blame(err), c.file.Close())
	}
	digest := sha256.Sum256(fmt.Appendf(setup, "%s %d %d", c.Name, c.Wires, c.Public))
	c.Queue = fmt.Sprintf("%.12x", digest[:])
	return nil
}

// Find returns nil for an unknown name.
func (all Catalog) Find(name string) *Circuit {
	if i := slices.IndexFunc(all, func(c *Circuit) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Close unmaps the files.
func (all Catalog) Close() (err error) {
	for _, c := range all {
		err = errors.Join(err, c.file.Close())
	}
	return err
}

// CheckWitness finds the faults of a witness that show without solving. Those within an input.json are left to a worker.
func (c *Circuit) CheckWitness(data []byte) error {
	_, err := format.Read(format.Bytes(data), "witness", func(f *format.File) (witness.Witness, error) {
		if c.Generator.Takes(f) {
			_, err := c.Generator.Inputs(f)
			return nil, err
		}
		return c.Toolchain.Witness(f, &c.Summary)
	})
	return err
}

// ResultBytes bounds the size of a proof with its public witness.
func (c *Circuit) ResultBytes() int {
	const pointBytes, otherPoints = 96, 8 // The largest compressed point, and room for all but the commitments.
	return c.Public*c.Curve.Scalar.Bytes() + (len(c.Commitments)+otherPoints)*pointBytes
}

// CheckPoints checks those of a .zkey. The points of a prepared file are checked when it is made.
func (c *Circuit) CheckPoints(ctx context.Context, b backend.Backend) error {
	if c.bundle.CheckPoints == nil {
		return nil
	}
	return c.file.Blame(c.bundle.CheckPoints(ctx, b))
}

// Load also takes a circom key's NAME.r1cs, if that lies beside it.
func (c *Circuit) Load(b backend.Backend) (*prover.Prover, error) {
	if missing := c.MissingHints(); len(missing) > 0 {
		return nil, fmt.Errorf("%s calls hints that this program lacks: %s. Build one that registers them, as examples/hints does",
			c.Path, strings.Join(missing, ", "))
	}
	opts := []prover.Option{prover.WithBackend(b), prover.WithGenerator(c.Generator)}
	r1cs := c.beside(".r1cs")
	if _, err := os.Stat(r1cs); err == nil && c.Toolchain == format.Circom {
		opts = append(opts, prover.WithR1CS(r1cs))
	}
	p, err := prover.OpenBytes(context.Background(), c.bundle.Data, opts...)
	return p, c.file.Blame(err)
}
