package gnarkfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/fxamacker/cbor/v2"

	"github.com/gnitro/gnitro/internal/curve"
)

// ReadCircuit reads a constraint system, on the curve that the file names.
func ReadCircuit(path string) (ccs constraint.ConstraintSystem, on curve.Info, err error) {
	ccs, err = read(path, "circuit", func(data []byte) (constraint.ConstraintSystem, error) {
		body, err := walkCircuit(data)
		if err != nil {
			return nil, err
		}
		if on, err = circuitCurve(body); err != nil {
			return nil, err
		}
		ccs := groth16.NewCS(on.ID)
		_, err = ccs.ReadFrom(bytes.NewReader(data))
		return ccs, err
	})
	return ccs, on, err
}

// walkCircuit returns the CBOR section, which follows those of levels, instructions and call data.
func walkCircuit(data []byte) ([]byte, error) {
	c := cursor{rest: data}
	const header = "its header"
	length, major, minor := c.little64(header), c.little64(header), c.little64(header)
	c.little64(header)
	if c.err != nil || major != 0 || minor < 10 || minor > 99 {
		return nil, errors.New("it does not start with the header that gnark has written since v0.11")
	}
	c.rest = c.take(length, 1, "the system")
	lengths := [4]uint64{c.little64(header), c.little64(header), c.little64(header), c.little64(header)}
	section := func(i int, what string) *cursor { return &cursor{rest: c.take(lengths[i], 1, what)} }

	levels := section(0, "the levels")
	levels.repeat(levels.little64("the levels"), func() { levels.take(levels.little64("a level"), 4, "a level") })
	instructions := section(1, "the instructions")
	for _, size := range []int{4, 4, 4, 8} {
		instructions.take(instructions.little64("the instructions"), size, "the instructions")
	}
	calls := section(2, "the call data")
	calls.take(calls.little64("the call data"), 1, "the call data")
	body := section(3, "the description").rest
	c.take(c.little64("the coefficients"), 1, "the coefficients")
	return body, cmp.Or(c.err, levels.err, instructions.err, calls.err)
}

func circuitCurve(body []byte) (curve.Info, error) {
	mode, err := cbor.DecOptions{MaxArrayElements: 1<<31 - 1, MaxMapPairs: 1<<31 - 1}.DecMode()
	if err != nil {
		return curve.Info{}, err
	}
	var description struct{ ScalarField string }
	if err := mode.Unmarshal(body, &description); err != nil {
		return curve.Info{}, err
	}
	modulus, ok := new(big.Int).SetString(description.ScalarField, 16)
	if !ok {
		return curve.Info{}, fmt.Errorf("its scalar field is %q", description.ScalarField)
	}
	return curve.ByScalarField(modulus)
}
