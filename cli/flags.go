package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// path is a flag that names a file. An empty one, as from an unset shell variable, is refused, so
// that `--vk "$VK"` cannot skip the check unnoticed.
type path string

func (p *path) String() string { return string(*p) }
func (*path) Type() string     { return "file" }

func (p *path) Set(value string) error {
	if value == "" {
		return errors.New("the file name is empty")
	}
	*p = path(value)
	return nil
}

func requirePath(command *cobra.Command, p *path, name, usage string) {
	command.Flags().Var(p, name, usage+" (required)")
	cobra.CheckErr(command.MarkFlagRequired(name))
}

// choice is a flag with a fixed set of values.
type choice struct {
	value   string
	allowed []string
}

// addChoice makes the first allowed value the default.
func addChoice(flags *pflag.FlagSet, name, usage string, allowed ...string) *string {
	c := &choice{allowed[0], allowed}
	flags.Var(c, name, usage)
	return &c.value
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// size is a flag with a positive number of bytes, or 0 where it is not given.
type size int

func (*size) Type() string { return "size" }

func (s *size) String() string {
	if *s == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*s))
}

func (s *size) Set(value string) error {
	bytes, err := humanize.ParseBytes(value)
	if err != nil || bytes == 0 || bytes > math.MaxInt/2 {
		return errors.New("expected a positive size such as 512MiB or 12GiB")
	}
	*s = size(bytes)
	return nil
}

func addMemoryFlag(flags *pflag.FlagSet) *size {
	memory := new(size)
	flags.Var(memory, "device-memory", "most memory to allocate on a card, such as 12GiB (default: what is free)")
	return memory
}
