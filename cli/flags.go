package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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

// backendFlags are --backend and --device.
type backendFlags struct {
	name   *string
	device *uint
	flag   *pflag.Flag
}

func addDeviceFlag(flags *pflag.FlagSet) *uint {
	return flags.Uint("device", 0, "`number` of the card, as listed by 'prove devices'")
}

func addBackendFlags(flags *pflag.FlagSet) backendFlags {
	return backendFlags{
		addChoice(flags, "backend", "auto takes a card if one is usable, cuda never falls back", "auto", "cpu", "cuda"),
		addDeviceFlag(flags), flags.Lookup("device"),
	}
}

// open returns the chosen back end and reports it.
func (f backendFlags) open(c *console) (b backend.Backend, err error) {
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
