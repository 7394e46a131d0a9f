package catalog

import (
	"errors"
	"fmt"
	"os"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/snapshot"
)

// openMapped opens a file that may change at any time. Reading it must be within guard.RecoverFaults.
func openMapped(path, noun string) (*format.File, error) {
	if err := checkRegular(path); err != nil {
		return nil, err
	}
	return format.Open(format.Path(path), noun)
}

// checkRegular refuses what is no regular file, since opening a pipe would block.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	return err
}

// openCopy opens a copy of a file, which nothing that becomes of its path can change.
func (c *Circuit) openCopy(path, noun string) (*format.File, error) {
	data, err := c.copyOf(path)
	if err != nil {
		return nil, fmt.Errorf("copy %s into memory: %w", path, err)
	}
	f, err := format.Open(format.Bytes(data), noun)
	if err == nil {
		f.Name = path
	}
	return f, err
}

func (c *Circuit) copyOf(path string) ([]byte, error) {
	if err := checkRegular(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := snapshot.Take(file, int(info.Size()))
	c.copies = append(c.copies, data)
	return data, err
}

// Close frees the copies of the files, after which no prover of the circuit may be open. The exported fields and CheckWitness stay valid.
func (c *Circuit) Close() (err error) {
	for _, data := range c.copies {
		err = errors.Join(err, data.Free())
	}
	c.copies, c.bundle, c.r1cs = nil, nil, nil
	return err
}
