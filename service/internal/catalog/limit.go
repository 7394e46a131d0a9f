package catalog

import (
	"strings"

	"github.com/gnitro/gnitro/internal/format"
)

const (
	// baseBytes is allowed to any witness, for headers and for formatting that the rest does not foresee.
	// It costs a server four chunks.
	baseBytes = 2 << 20
	// lineBytes is a line of JSON without its name, digits and indentation: quotes, a sign, separators and CRLF.
	lineBytes = 16
	// indentBytes is the widest common indentation of one level.
	indentBytes = 8
	// utf16Factor is the size of ASCII in UTF-16.
	utf16Factor = 2
)

// maxWitnessBytes bounds the size of a witness in its largest form, which is indented JSON in UTF-16.
// gnark's binary form and a .wtns file take under a fifth of that.
func (c *Circuit) maxWitnessBytes(names []string) int64 {
	digits := int64(len(c.Curve.Scalar.Modulus.String()))
	if c.Toolchain == format.Circom {
		return baseBytes + utf16Factor*int64(c.Wires)*(indentBytes+lineBytes+digits)
	}
	var total int64
	for _, name := range names {
		// Each underscore may stand for a level of nesting, which at worst opens and closes for this input alone.
		depth := int64(strings.Count(name, "_") + 1)
		total += int64(len(name)) + digits + depth*(lineBytes+depth*indentBytes)
	}
	return baseBytes + utf16Factor*total
}
