package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/support/output"
)

// The standard streams are used as they are, and not opened by their paths: a parent may pass sockets,
// which cannot be opened, and Run's caller may pass any writers.

func (p path) isStdin() bool  { return p == "-" || p == "/dev/stdin" }
func (p path) isStdout() bool { return p == "-" || p == "/dev/stdout" }

// open returns an input that stays open until the command ends, unless it is closed sooner.
func (c *console) open(p path, noun string) (*format.File, error) {
	from := format.Path(string(p))
	if p.isStdin() {
		if c.stdin == nil {
			return nil, usagef("only one file can come from standard input")
		}
		from, c.stdin = format.Stream("standard input", c.stdin), nil
	}
	f, err := format.Open(from.At(c.offsets[p]), noun)
	if err == nil {
		c.cleanups = append(c.cleanups, f.Close)
	}
	return f, err
}

// read decodes an input, and closes it.
func read[T any](c *console, p path, noun string, decode func(*format.File) (T, error)) (result T, err error) {
	f, err := c.open(p, noun)
	if err != nil {
		return result, err
	}
	if result, err = decode(f); err != nil {
		return result, err
	}
	return result, f.Close()
}

// outputFile says where a path leads.
func (c *console) outputFile(p path, content io.WriterTo) output.File {
	f := output.File{Path: string(p), Content: content}
	if p.isStdout() {
		f.Stream = c.stdout
	} else if p == "/dev/stderr" {
		f.Stream = c.stderr
	}
	return f
}

func (c *console) write(files ...output.File) error {
	if err := c.run(step{"write", func(context.Context) error { return output.Write(files...) }}); err != nil {
		return err
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
		c.result("wrote %s", f.Path)
	}
	c.set("wrote", paths)
	return nil
}

func addForceFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("force", false, "let an output replace a key, a circuit or a ceremony's file")
}

// checkOutputs refuses, before any work is done, an output that cannot be written or that would replace
// an input or another output. mayReplace decides about any other file that exists. Empty paths are flags
// that were not given.
func (c *console) checkOutputs(outputs, inputs []path, mayReplace func(path, format.Kind) error) error {
	places := placeSet{}
	for _, input := range inputs {
		if input != "" && !input.isStdin() {
			places.add(string(input), input)
		}
	}
	for _, p := range outputs {
		if p == "" {
			continue
		}
		if p.isStdout() {
			if c.json {
				return usagef("--json and the output %s would share standard output", p)
			}
			c.results = io.Discard
		}
		place, err := c.outputFile(p, nil).Place()
		if err != nil {
			return fmt.Errorf("write %s: %w", p, err)
		} else if place == "" {
			continue
		}
		if other := places.add(place, p); other != "" {
			return usagef("writing %s would replace %s", p, other)
		}
		kind, err := format.Read(format.Path(place), "output", func(f *format.File) (format.Kind, error) { return f.Kind, nil })
		if errors.Is(err, fs.ErrNotExist) {
			kind = format.Empty
		} else if err != nil {
			kind = format.Unknown
		}
		if err := mayReplace(p, kind); err != nil {
			return err
		}
	}
	return nil
}

// keepKeys lets an output replace no key, circuit or ceremony's file but one of its own kind.
func keepKeys(force bool, own format.Kind) func(path, format.Kind) error {
	return func(p path, found format.Kind) error {
		if found.Irreplaceable() && found != own && !force {
			return fmt.Errorf("%s is %s: pass --force to replace it", p, found)
		}
		return nil
	}
}

// placeSet finds paths that lead to the same file. It sees through links, and holds files that do not exist yet.
// Its keys keep a batch's thousands of paths from all being compared with each other.
type placeSet map[placeKey][]knownPlace

// placeKey has the size and the time of a file that exists, and else its name.
type placeKey struct {
	name           string
	size, modified int64
}

type knownPlace struct {
	// info is the file's if it exists, and else its folder's.
	info  fs.FileInfo
	given path
}

// add returns the path that was given for the same place before, or "".
func (s placeSet) add(place string, given path) (earlier path) {
	key := placeKey{name: filepath.Base(place)}
	info, err := os.Stat(place)
	if err == nil {
		key = placeKey{size: info.Size(), modified: info.ModTime().UnixNano()}
	} else if info, err = os.Stat(filepath.Dir(place)); err != nil {
		return ""
	}
	for _, known := range s[key] {
		if os.SameFile(info, known.info) {
			return known.given
		}
	}
	s[key] = append(s[key], knownPlace{info, given})
	return ""
}
