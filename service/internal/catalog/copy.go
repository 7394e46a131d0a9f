package catalog

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/format"
)

// copyBlockBytes is one core's share of a copy at a time. Most of the time goes into page faults, which cores take side by side.
const copyBlockBytes = 16 << 20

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

// openCopy opens a copy of a file, which nothing that becomes of its path can change. The copy lies outside Go's heap,
// so it does not raise the collector's goal, and closing the circuit returns it to the system at once.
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
	if err != nil || info.Size() == 0 {
		return nil, err
	}
	data, err := mmap.MapRegion(nil, int(info.Size()), mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, err
	}
	c.copies = append(c.copies, data)
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for begin := 0; begin < len(data); begin += copyBlockBytes {
		readers.Go(func() error {
			_, err := file.ReadAt(data[begin:min(begin+copyBlockBytes, len(data))], int64(begin))
			return err
		})
	}
	return data, readers.Wait()
}

// Close frees the copies of the files, after which no prover of the circuit may be open. The exported fields and CheckWitness stay valid.
func (c *Circuit) Close() (err error) {
	for _, data := range c.copies {
		err = errors.Join(err, data.Unmap())
	}
	c.copies, c.bundle, c.r1cs = nil, nil, nil
	return err
}
