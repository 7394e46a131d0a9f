package catalog

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// findGenerator takes the one in a prepared file, or else the one beside a circom key. Two that differ are an
// error, since one of them is likely to be out of date.
func (c *Circuit) findGenerator(e entry, b *format.Bundle) (err error) {
	if c.Toolchain != format.Circom {
		return nil
	}
	if c.Generator, err = b.Generator(); err != nil {
		return c.blame(err)
	}
	source := c.Path
	for _, extension := range generatorExtensions {
		if !e.has(extension) {
			continue
		}
		path := e.stem + extension
		if err := checkRegular(path); err != nil {
			return err
		}
		g, err := format.Read(format.Path(path), "witness generator", (*format.File).SourceGenerator)
		switch {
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
	return c.blame(c.Generator.Fits(&c.Summary))
}
