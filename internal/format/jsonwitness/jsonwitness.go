// Package jsonwitness reads a witness from JSON in UTF-8 by the names that a circuit stores, with no Go type.
//
// gnark names an input by joining the fields and indices on the way to it with "_". So the same is done
// to the way to each JSON value, and nested and flat witnesses are one case. No error holds a value.
package jsonwitness

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

// ToBinary returns gnark's binary witness for the inputs with the given names, public ones first.
func ToBinary(data []byte, field curve.FieldInfo, names []string, public int) ([]byte, error) {
	var header []byte
	for _, count := range []int{public, len(names) - public, len(names)} {
		header = binary.BigEndian.AppendUint32(header, uint32(count))
	}
	encoded := slices.Concat(header, make([]byte, len(names)*field.Bytes()))
	given, err := fill(encoded[len(header):], data, field, names, ParseInteger)
	if err != nil {
		return encoded, err
	}
	if err = missing(names, given); err != nil && slices.Index(given, false) == public && !slices.Contains(given[public:], true) {
		err = fmt.Errorf("%w: a proof needs the full witness, and this has only public inputs", err)
	}
	return encoded, err
}

// PublicByName returns the public inputs as big-endian numbers. It ignores the values of secret ones.
func PublicByName(data []byte, field curve.FieldInfo, names []string, public int) ([]byte, error) {
	values := make([]byte, public*field.Bytes())
	given, err := fill(values, data, field, names, ParseUnsigned)
	if err != nil {
		return nil, err
	}
	return values, missing(names, given[:public])
}

// fill writes the value of each input that has a place in values, and reports which inputs were given.
func fill(
	values, data []byte, field curve.FieldInfo, names []string, parse func(string, *big.Int) (*big.Int, error),
) (given []bool, err error) {
	index := make(map[string]int, len(names))
	for i, name := range names {
		if _, taken := index[name]; taken {
			return nil, fmt.Errorf("the circuit has two inputs named %q, so it needs a binary witness", name)
		}
		index[name] = i
	}
	given = make([]bool, len(names))
	return given, Walk(data, func(name, text string) error {
		i, known := index[name]
		switch {
		case !known:
			return fmt.Errorf("the circuit has no input named %.200q", name)
		case given[i]:
			return fmt.Errorf("input %q is given twice", name)
		}
		if given[i] = true; i >= len(values)/field.Bytes() {
			return nil
		}
		value, err := parse(text, field.Modulus)
		if err != nil {
			return fmt.Errorf("input %q %w", name, err)
		}
		value.FillBytes(values[i*field.Bytes():][:field.Bytes()])
		return nil
	})
}

func missing(names []string, given []bool) error {
	first := slices.Index(given, false)
	if first < 0 {
		return nil
	}
	err := fmt.Errorf("input %q is missing", names[first])
	if others := len(slices.DeleteFunc(slices.Clone(given[first+1:]), func(is bool) bool { return is })); others > 0 {
		err = fmt.Errorf("%w, and %d more", err, others)
	}
	return err
}

// ErrNeedsNames is the error for inputs whose order only the circuit knows.
var ErrNeedsNames = errors.New("it gives several inputs by name, and a verifying key does not say in which order they come")

// PublicInOrder is PublicByName where the names are not known. So it takes only JSON that fixes the
// order by itself: one named value, or one named array.
func PublicInOrder(data []byte, field curve.FieldInfo) (values []byte, err error) {
	err = (&walker{ordered: true, visit: func(name, text string) (err error) {
		if values, err = appendUnsigned(values, text, field); err != nil {
			return fmt.Errorf("input %.200q %w", name, err)
		}
		return nil
	}}).run(data)
	return values, err
}

// PublicArray is PublicByName for an array of the inputs in order.
func PublicArray(data []byte, field curve.FieldInfo) (values []byte, err error) {
	err = WalkArray(data, func(i int, text string) (err error) {
		if values, err = appendUnsigned(values, text, field); err != nil {
			return fmt.Errorf("value %d %w", i, err)
		}
		return nil
	})
	return values, err
}

func appendUnsigned(values []byte, text string, field curve.FieldInfo) ([]byte, error) {
	value, err := ParseUnsigned(text, field.Modulus)
	if err != nil {
		return nil, err
	}
	return append(values, value.FillBytes(make([]byte, field.Bytes()))...), nil
}
