package catalog

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/guard"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9._-]*$`)

var errChanged = errors.New("its files changed while they were read")

// read returns the circuit as its files were when the entry was made, or fails. With forProving the circuit holds a copy
// of them. Otherwise it holds only what a server needs.
func read(e entry, forProving bool) (*Circuit, error) {
	c := &Circuit{Name: filepath.Base(e.stem)}
	err := guard.RecoverFaults(func() error { return c.readFiles(e, forProving) })
	if entryAt(e.stem) != e {
		err = fmt.Errorf("%s: %w", c.Name, errChanged)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Circuit) readFiles(e entry, forProving bool) error {
	if err := c.chooseKeyFile(e); err != nil {
		return err
	}
	open := openMapped
	if forProving {
		open = c.openCopy
	}
	file, err := open(c.Path, "circuit")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // A copy outlives its File.
	bundle, err := file.Bundle()
	if err != nil {
		return err
	}
	if err := c.describe(bundle); err != nil {
		return file.Blame(err)
	}
	if err := c.findGenerator(e, bundle); err != nil || !forProving {
		return err
	}
	c.bundle = bundle
	return c.readR1CS(e)
}

// chooseKeyFile sets Path. It reads only the files' structure, and so refuses one that is cut short before any is copied.
func (c *Circuit) chooseKeyFile(e entry) error {
	var chosenQueue string
	for _, extension := range keyExtensions {
		if !e.has(extension) {
			continue
		}
		path := e.stem + extension
		if !validName.MatchString(c.Name) {
			return fmt.Errorf("%s: a circuit's name may have only ASCII letters, digits, dots, hyphens and underscores", path)
		}
		switch queue, err := c.queueOfFile(path); {
		case err != nil:
			return err
		case c.Path == "":
			c.Path, chosenQueue = path, queue
		case queue != chosenQueue:
			return fmt.Errorf("%s and %s have one name and different keys: remove or rename one", c.Path, path)
		}
	}
	return nil
}

func (c *Circuit) queueOfFile(path string) (string, error) {
	file, err := openMapped(path, "circuit")
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	bundle, err := file.Bundle()
	if err != nil {
		return "", err
	}
	queue, err := c.queueOf(bundle)
	return queue, file.Blame(err)
}

func (c *Circuit) queueOf(b *format.Bundle) (string, error) {
	setup, err := b.SetupID()
	digest := sha256.Sum256(fmt.Appendf(setup, "%s %d %d", c.Name, b.Circuit.Wires, b.Circuit.Public))
	return fmt.Sprintf("%.12x", digest[:]), err
}

// describe fills in the exported fields, with nothing that refers to the file's bytes.
func (c *Circuit) describe(b *format.Bundle) (err error) {
	c.Summary, c.SelfChecked, c.Toolchain, c.Unchecked = *b.Circuit, b.VerifyingKey != nil, b.Toolchain, b.Unchecked
	if b.Zkey != nil {
		c.ends = endsOf(b.Zkey)
	} else if err := b.Prepared.Verify(); err != nil {
		return err
	}
	var names []string
	if b.Toolchain == format.Gnark {
		if names, err = c.Names(); err != nil {
			return err
		}
	}
	c.Names, c.MaxWitnessBytes = func() ([]string, error) { return names, nil }, c.maxWitnessBytes(names)
	c.Queue, err = c.queueOf(b)
	return err
}

func (c *Circuit) readR1CS(e entry) error {
	if c.Toolchain != format.Circom || !e.has(r1csExtension) {
		return nil
	}
	file, err := c.openCopy(e.stem+r1csExtension, ".r1cs file")
	if err != nil {
		return err
	}
	if _, err := file.CircomCircuit(); err != nil {
		return err
	}
	c.r1cs, err = file.Content()
	return err
}
