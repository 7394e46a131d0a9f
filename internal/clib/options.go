package clib

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/format"
)

// setter checks an option's value, and stores it.
type setter func(value string) error

// parseOptions reads strings of the form name=value. An empty value, as from an unset variable, is refused, so that
// "vk=" cannot skip the check unnoticed.
func parseOptions(options []string, setters map[string]setter) error {
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		set, known := setters[name]
		switch {
		case !known:
			return fmt.Errorf("there is no option %.100q here: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(setters)), ", "))
		case value == "":
			return fmt.Errorf("the option %q has no value: write %s=VALUE", name, name)
		}
		if err := set(value); err != nil {
			return fmt.Errorf("the option %q is %.100q: %w", name, value, err)
		}
	}
	return nil
}

func setText(to *string) setter {
	return func(value string) error {
		*to = value
		return nil
	}
}

func setChoice(to *string, allowed ...string) setter {
	return func(value string) error {
		if *to = value; !slices.Contains(allowed, value) {
			return fmt.Errorf("choose from %s", strings.Join(allowed, ", "))
		}
		return nil
	}
}

// openOptions are gnitro_open's. Each is named after the command's flag.
type openOptions struct {
	circuit, vk, generator string
	offset                 format.Offset
	skipKeyCheck           bool
	backendName            string // Empty for what GNITRO_BACKEND says.
	device                 *int
	deviceMemory           int
}

func parseOpenOptions(options []string) (o openOptions, err error) {
	o.offset.Flag = "the option offset"
	err = parseOptions(options, map[string]setter{
		"circuit":   setText(&o.circuit),
		"vk":        setText(&o.vk),
		"generator": setText(&o.generator),
		"backend":   setChoice(&o.backendName, "auto", "cpu", "cuda"),
		"device": func(value string) error {
			index, err := parseCount(value, math.MaxInt32)
			o.device = &index
			return err
		},
		"offset": func(value string) error {
			bytes, err := parseCount(value, math.MaxInt)
			o.offset.Bytes, o.offset.Given = int64(bytes), true
			return err
		},
		"device-memory": func(value string) error {
			bytes, err := humanize.ParseBytes(value)
			if err != nil || bytes == 0 || bytes > math.MaxInt {
				return errors.New("expected a positive size such as 12GiB")
			}
			o.deviceMemory = int(bytes)
			return nil
		},
		"skip-key-check": func(value string) (err error) {
			if o.skipKeyCheck, err = strconv.ParseBool(value); err != nil {
				return errors.New("expected true or false")
			}
			return nil
		},
	})
	if err == nil && o.device != nil && o.backendName == "cpu" {
		err = errors.New(`the option "device" names a card, and backend=cpu uses none`)
	}
	return o, err
}

func parseCount(text string, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > most {
		return 0, errors.New("expected a whole number from 0 up")
	}
	return n, nil
}

// chooseBackend lets nothing stand in for a card that was named.
func (o *openOptions) chooseBackend() (b backend.Backend, err error) {
	if o.device != nil {
		return auto.CUDA(*o.device)
	}
	name := o.backendName
	if name == "" {
		if name, err = auto.Preferred(); err != nil {
			return nil, err
		}
	}
	choices, err := auto.Select(name, 1)
	if err != nil {
		return nil, err
	}
	return choices[0].Backend, nil
}
