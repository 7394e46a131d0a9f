package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gnitro/gnitro/internal/gnarkfile"
)

func write(c *console, outputs ...gnarkfile.Output) error {
	if err := c.run(step{"write", func(context.Context) error { return gnarkfile.Write(outputs...) }}); err != nil {
		return err
	}
	var paths []string
	for _, output := range outputs {
		paths = append(paths, output.Path)
	}
	wrote(c, paths...)
	return nil
}

func wrote(c *console, paths ...string) {
	c.set("wrote", paths)
	for _, path := range paths {
		c.result("wrote %s", path)
	}
}

// checkOutputs refuses, before any work is done, an output that cannot be written or that would
// replace an input or another output. Empty paths are flags that were not given.
func checkOutputs(outputs, inputs []path) error {
	for i, output := range outputs {
		if output == "" {
			continue
		}
		if _, err := os.Stat(filepath.Dir(string(output))); err != nil {
			return fmt.Errorf("write %s: %w", output, err)
		}
		if info, err := os.Stat(string(output)); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("write %s: it is not a regular file", output)
		}
		for _, other := range append(outputs[:i:i], inputs...) {
			if other != "" && samePlace(string(output), string(other)) {
				return usagef("writing %s would replace %s", output, other)
			}
		}
	}
	return nil
}

// samePlace sees through links, and holds for files that do not exist yet.
func samePlace(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
