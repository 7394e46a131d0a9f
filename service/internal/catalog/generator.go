package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// generatorExtensions are those of a .wasm, and the two that are usual for a circom-witnesscalc graph.
var generatorExtensions = []string{".wasm", ".graph", ".wcd"}

// findGenerator takes the one in a prepared file, or else the one beside a circom key. Two that differ are an
// error, since one of them is likely to be out of date.
func (c *Circuit) findGenerator() (err error) {
	if c.Toolchain != format.Circom {
		return nil
	}
	if c.Generator, err = c.bundle.Generator(); err != nil {
		return c.file.Blame(err)
	}
	source := c.Path
	for _, extension := range generatorExtensions {
		path := c.beside(extension)
		g, err := format.Read(format.Path(path), "witness generator", (*format.File).SourceGenerator)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, wasm.ErrCircom1): // The key still proves from a .wtns.
			c.WhyNoGenerator = err
		case err != nil:
			return err
		case c.Generator == nil:
			c.Generator, source = g, path
		case !bytes.Equal(g.Source(), c.Generator.Source()):
			return fmt.Errorf("%s and %s have one name and different witness generators: remove or rename one", source, path)
		}
	}
	if c.Generator == nil {
		return nil
	}
	return c.file.Blame(c.Generator.Fits(&c.Summary))
}

// beside returns the path of the file with the circuit's name and another extension.
func (c *Circuit) beside(extension string) string {
	return filepath.Join(filepath.Dir(c.Path), c.Name+extension)
}
