package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
)

// backendFlags are --backend, --device and --device-memory.
type backendFlags struct {
	name                 *string
	device               *uint
	memory               *size
	nameFlag, deviceFlag *pflag.Flag
}

func addDeviceFlag(flags *pflag.FlagSet) *uint {
	return flags.Uint("device", 0, "`number` of the card, as listed by 'prove devices'")
}

func addBackendFlags(flags *pflag.FlagSet) backendFlags {
	const usage = "auto takes a card if one is usable, cuda never falls back; $GNITRO_BACKEND replaces the default"
	return backendFlags{
		addChoice(flags, "backend", usage, "auto", "cpu", "cuda"), addDeviceFlag(flags), addMemoryFlag(flags),
		flags.Lookup("backend"), flags.Lookup("device"),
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

func (f backendFlags) openUnlimited(c *console) (backend.Backend, error) {
	choices, err := f.choose(1)
	if err != nil {
		return nil, err
	}
	choice := choices[0]
	if choice.FellBack {
		c.printLine("no GPU", fmt.Sprintf("%v: using the CPU", choice.WhyCPU))
	} else if choice.WhyCPU != nil {
		c.report("no GPU", choice.WhyCPU.Error())
	}
	c.reportBackend(choice.Backend)
	return choice.Backend, nil
}

// choose obeys the flags before GNITRO_BACKEND. It leaves WhyCPU nil where the CPU was asked for.
func (f backendFlags) choose(mostCards int) (choices []auto.Choice, err error) {
	name := *f.name
	if !f.nameFlag.Changed {
		if name, err = auto.Preferred(); err != nil {
			return nil, usageError{err}
		}
		if name == "cpu" && f.deviceFlag.Changed {
			name = "auto"
		}
	}
	switch {
	case name == "cpu" && f.deviceFlag.Changed:
		return nil, usagef("--device names a card, and --backend cpu uses none")
	case name == "cpu":
		return []auto.Choice{{Backend: cpu.New()}}, nil
	case !f.deviceFlag.Changed:
		return auto.Select(name, mostCards)
	}
	card, failure := auto.CUDA(int(*f.device))
	if failure == nil || name == "cuda" {
		return []auto.Choice{{Backend: card}}, failure
	}
	// Another card must not stand in for the one that was named. The CPU may, where there is no card at all.
	if choices, err = auto.Select(name, 1); err != nil || choices[0].WhyCPU == nil {
		return nil, failure
	}
	return choices, nil
}

func (c *console) limitMemory(b backend.Backend, memory size) error {
	if memory == 0 {
		return nil
	}
	c.cleanups = append(c.cleanups, func() error { return auto.SetMemoryLimit(b, 0) })
	return auto.SetMemoryLimit(b, int(memory))
}
