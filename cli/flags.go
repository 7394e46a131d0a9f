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

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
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

func (c *console) limitMemory(b backend.Backend, memory size) error {
	if memory == 0 {
		return nil
	}
	c.limited = append(c.limited, b)
	return auto.SetMemoryLimit(b, int(memory))
}

// backendFlags are --backend, --device and --device-memory.
type backendFlags struct {
	name   *string
	device *uint
	flag   *pflag.Flag
	memory *size
}

func addDeviceFlag(flags *pflag.FlagSet) *uint {
	return flags.Uint("device", 0, "`number` of the card, as listed by 'prove devices'")
}

func addBackendFlags(flags *pflag.FlagSet) backendFlags {
	return backendFlags{
		addChoice(flags, "backend", "auto takes a card if one is usable, cuda never falls back", "auto", "cpu", "cuda"),
		addDeviceFlag(flags), flags.Lookup("device"), addMemoryFlag(flags),
	}
}

// open returns the chosen back end, with its memory limited, and reports it.
func (f backendFlags) open(c *console) (backend.Backend, error) {
	b, err := f.openUnlimited(c)
	if err != nil {
		return nil, err
	}
	return b, c.limitMemory(b, *f.memory)
}

func (f backendFlags) openUnlimited(c *console) (b backend.Backend, err error) {
	switch *f.name {
	case "cpu":
		if f.flag.Changed {
			return nil, usagef("--device names a card, and --backend cpu uses none")
		}
		b = cpu.New()
	case "cuda":
		b, err = auto.CUDA(int(*f.device))
	default:
		b, err = f.choose(c)
	}
	if err == nil {
		c.reportBackend(b)
	}
	return b, err
}

// choose takes the card that --device names, and fails on it unless no card at all is usable.
func (f backendFlags) choose(c *console) (backend.Backend, error) {
	var named error
	if f.flag.Changed {
		b, err := auto.CUDA(int(*f.device))
		if named = err; err == nil {
			return b, nil
		}
	}
	choice := auto.Choose()
	if choice.WhyCPU == nil {
		return choice.Backend, named
	}
	c.report("no GPU", choice.WhyCPU.Error())
	return choice.Backend, nil
}
