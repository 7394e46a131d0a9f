package format

import (
	"errors"
	"fmt"
	"slices"
)

// role is a use for a file, such as the witness of a circom circuit.
type role struct {
	// name completes "read FILE as a ...".
	name  string
	kinds []Kind
	// expected says how a file of another kind differs.
	expected string
	// limit is the most bytes to read. With 0, only text has one.
	limit int64
}

const (
	// maxText admits the JSON verifying key of a circuit with five million public inputs.
	maxText = 1 << 30
	// maxProof admits calldata with a million public inputs.
	maxProof = 128 << 20
)

// decode reads a file, if its kind suits the role, and names it in any error. A file of no known kind is
// parsed if it is in memory already, since the parser can then say what is wrong with it.
func decode[T any](f *File, as role, parse func([]byte) (T, error)) (result T, err error) {
	if !slices.Contains(as.kinds, f.Kind) && (f.Kind != Unknown || f.rest != nil) {
		return result, f.blame(as, as.refuse(f.Kind))
	}
	limit := as.limit
	if limit == 0 {
		if limit = noLimit; f.Kind.has(isText) {
			limit = maxText
		}
	}
	data, err := f.content(limit)
	if err == nil {
		result, err = parse(data)
	}
	return result, f.blame(as, err)
}

func (r role) refuse(found Kind) error {
	switch {
	case found == Unknown:
		return errors.New(r.expected)
	case found.has(inferred):
		return fmt.Errorf("%s; it is %s", r.expected, found)
	}
	return fmt.Errorf("it is %s", found)
}

func (f *File) blame(as role, err error) error {
	if err == nil || f.Name == "" {
		return err
	}
	return fmt.Errorf("read %s as a %s: %w", f.Name, as.name, err)
}

// Blame puts the file's name, if it has one, before an error.
func (f *File) Blame(err error) error {
	if err == nil || f.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// Content returns the whole file, with text in UTF-8. It is valid until Close.
func (f *File) Content() ([]byte, error) {
	return decode(f, role{name: "whole", kinds: []Kind{f.Kind}}, func(data []byte) ([]byte, error) { return data, nil })
}
