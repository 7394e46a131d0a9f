package clib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/keys"
	"github.com/gnitro/gnitro/internal/support/snapshot"
	"github.com/gnitro/gnitro/prover"
)

// key is a loaded key.
type key struct {
	*prover.Prover
	// info is kept since Prover.Info also asks the card for its memory.
	info     prover.Info
	isCircom bool
	// snapshots are those that the key owns, and that the prover uses in place.
	snapshots []snapshot.Copy
}

// close waits for the proofs under way.
func (k *key) close() error {
	err := k.Close()
	for _, s := range k.snapshots {
		err = errors.Join(err, s.Free())
	}
	return err
}

// view opens a snapshot as the file that messages call name.
func view(name string, s snapshot.Copy, offset format.Offset) (*format.File, error) {
	f, err := format.Open(format.Bytes(s[min(offset.Bytes, int64(len(s))):]).At(offset), "key")
	if err != nil {
		return nil, fmt.Errorf("%s%w", name, err) // The error starts with the file's name, and bytes have none.
	}
	f.Name = name
	return f, nil
}

// loadBundle loads a .zkey or a prepared file as rapidsnark does, with no check of its points. The snapshot must
// outlive the key.
func loadBundle(name string, content snapshot.Copy) (*key, error) {
	f, err := view(name, content, format.Offset{})
	if err != nil {
		return nil, err
	}
	l := loader{openOptions: openOptions{skipKeyCheck: true}, keyFile: f}
	return l.load()
}

// loader puts a key together from the files that the command takes.
type loader struct {
	openOptions
	// All but keyFile may be nil.
	keyFile, circuitFile, vkFile, generatorFile *format.File

	backend backend.Backend
	options []prover.Option
}

// openFiles loads a key from copies of its files, so nothing that happens to them later affects it.
func openFiles(keyPath string, o openOptions) (k *key, err error) {
	l := loader{openOptions: o}
	snapshots := map[*format.File]snapshot.Copy{}
	defer func() {
		for f, s := range snapshots {
			if k != nil && l.usesInPlace(f) {
				k.snapshots = append(k.snapshots, s)
			} else {
				_ = s.Free() // It fails only for what is no mapping.
			}
		}
	}()
	for _, input := range []struct {
		file       **format.File
		noun, path string
		offset     format.Offset
	}{
		{&l.keyFile, "key", keyPath, o.offset},
		{file: &l.circuitFile, noun: "circuit", path: o.circuit},
		{file: &l.vkFile, noun: "verifying key", path: o.vk},
		{file: &l.generatorFile, noun: "witness generator", path: o.generator},
	} {
		if input.path == "" {
			continue
		}
		s, err := copyFile(input.path)
		if err != nil {
			return nil, fmt.Errorf("read the %s: %w", input.noun, err)
		}
		if *input.file, err = view(input.path, s, input.offset); err != nil {
			return nil, errors.Join(err, s.Free())
		}
		snapshots[*input.file] = s
	}
	return l.load()
}

func copyFile(path string) (snapshot.Copy, error) {
	r, err := Path(path).open()
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.copy()
}

// usesInPlace is false for gnark's own files and a verifying key, which are decoded into other memory.
func (l *loader) usesInPlace(f *format.File) bool { return f != l.vkFile && !f.HasParts() }

func (l *loader) load() (k *key, err error) {
	if l.backend, err = l.chooseBackend(); err != nil {
		return nil, err
	}
	l.options = []prover.Option{prover.WithBackend(l.backend)}
	if l.deviceMemory > 0 {
		l.options = append(l.options, prover.WithDeviceMemory(l.deviceMemory))
	}
	if err := l.addVerifyingKey(); err != nil {
		return nil, err
	}
	k = &key{}
	if l.keyFile.HasParts() {
		k.Prover, err = l.loadGnark()
	} else {
		k.Prover, k.isCircom, err = l.loadBundle()
	}
	if err != nil {
		return nil, err
	}
	k.info = k.Info()
	return k, nil
}

// addVerifyingKey takes the option's, or else the one in a combined file, if there is any. A bundle's own is the
// prover's default.
func (l *loader) addVerifyingKey() error {
	if l.vkFile == nil && (!l.keyFile.HasParts() || l.circuitFile != nil) {
		return nil
	}
	vk, err := cmp.Or(l.vkFile, l.keyFile).VerifyingKey()
	if l.vkFile == nil && errors.Is(err, format.ErrNoPart) {
		return nil
	} else if err != nil {
		return err
	}
	l.options = append(l.options, prover.WithVerifyingKey(vk.VerifyingKey))
	return nil
}

func (l *loader) loadBundle() (p *prover.Prover, isCircom bool, err error) {
	bundle, err := l.keyFile.Bundle()
	if err != nil {
		return nil, false, err
	}
	if isCircom = bundle.Toolchain == format.Circom; isCircom {
		err = l.addCircomFiles()
	} else if l.circuitFile != nil {
		err = errors.New(`it is a prepared file, which holds its circuit: leave out the option "circuit"`)
	} else {
		err = l.checkGnark(bundle.Circuit)
	}
	if err != nil {
		return nil, false, l.keyFile.Blame(err)
	}
	if bundle.CheckPoints != nil && !l.skipKeyCheck {
		if err := bundle.CheckPoints(context.Background(), l.backend); err != nil {
			return nil, false, l.keyFile.Blame(err)
		}
	}
	p, err = prover.OpenBytes(context.Background(), bundle.Data, l.options...)
	return p, isCircom, l.keyFile.Blame(err)
}

// addCircomFiles adds the .r1cs and the witness generator, where they are given.
func (l *loader) addCircomFiles() error {
	if l.circuitFile != nil {
		r1cs, err := l.circuitFile.CircomCircuit()
		if err != nil {
			return err
		}
		l.options = append(l.options, prover.WithR1CSBytes(r1cs.Data))
	}
	if l.generatorFile == nil {
		return nil
	}
	g, err := l.generatorFile.Generator()
	if err != nil {
		return err
	}
	l.options = append(l.options, prover.WithGenerator(g))
	return g.Compile(context.Background())
}

func (l *loader) loadGnark() (*prover.Prover, error) {
	c, err := cmp.Or(l.circuitFile, l.keyFile).GnarkCircuit()
	if l.circuitFile == nil && errors.Is(err, format.ErrNoPart) {
		return nil, fmt.Errorf(`%w: give the option "circuit"`, err)
	} else if err != nil {
		return nil, err
	}
	if err := l.checkGnark(&c.Summary); err != nil {
		return nil, l.keyFile.Blame(err)
	}
	lists, err := l.keyFile.GnarkKey()
	if err != nil {
		return nil, err
	}
	// Comparing the sizes first saves decoding the points of a wrong key.
	if err := provingkey.CheckSizes(&c.Summary, lists.Wires, len(lists.Committed), uint64(lists.Domain)); err != nil {
		return nil, l.keyFile.Blame(err)
	}
	pk, err := keys.Decode(context.Background(), keys.Config{Backend: l.backend, Unchecked: l.skipKeyCheck}, lists)
	if err != nil {
		return nil, l.keyFile.BlameGnarkKey(err)
	}
	p, err := prover.New(c.System, pk, l.options...)
	return p, l.keyFile.Blame(err)
}

// checkGnark refuses a generator, and a circuit that no witness could be solved for.
func (l *loader) checkGnark(s *circuit.Summary) error {
	if l.generatorFile != nil {
		return format.ErrGeneratorForGnark
	}
	if missing := s.MissingHints(); len(missing) > 0 {
		return fmt.Errorf("the circuit calls hints that this library lacks: %s", strings.Join(missing, ", "))
	}
	return nil
}
