package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
)

// offsetFlag is --offset: where the parts of a combined file start.
type offsetFlag struct{ format.Offset }

// add takes the flag or the argument that names the file.
func (o *offsetFlag) add(command *cobra.Command, of string) {
	o.Flag = "--offset"
	command.Flags().Var(o, "offset", "where the keys and the circuit start in "+of+" (default: found by their structure)")
}

func (*offsetFlag) Type() string { return "bytes" }

func (o *offsetFlag) String() string {
	if !o.Given {
		return ""
	}
	return strconv.FormatInt(o.Bytes, 10)
}

func (o *offsetFlag) Set(value string) error {
	bytes, err := strconv.ParseUint(value, 10, 63)
	if err != nil {
		return errors.New("expected a number of bytes, in decimal")
	}
	o.Bytes, o.Given = int64(bytes), true
	return nil
}

// applyTo makes the offset count wherever the command opens that path.
func (o *offsetFlag) applyTo(c *console, p path) { c.offsets[p] = o.Offset }
