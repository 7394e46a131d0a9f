package inputs

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/support/text"
)

const (
	// maxDepth bounds the nesting of arrays and objects.
	maxDepth = 64
	// maxNameLength bounds a signal's name, with the names and indices of the buses around it.
	maxNameLength = 1024
)

// Read returns the inputs, as integers below the prime. docs/circom-inputs.md has the rules.
func (t *Table) Read(inputJSON []byte) ([]field.Element, error) {
	decoded := text.Decode(inputJSON)
	defer clear(decoded)
	r := &reader{scanner: scanner{text: decoded}, table: t, values: make([]field.Element, t.count), given: make([]bool, t.count)}
	if err := r.document(); err != nil {
		clear(r.values)
		return nil, err
	}
	return r.values, nil
}

// reader is the state of one Read.
type reader struct {
	scanner
	table  *Table
	values []field.Element
	given  []bool // For each value.
	// path is the name of what is being read, such as line[1].start.x.
	path []byte
	// names has the path of every signal so far, each followed by a space, for guessing the names of missing ones.
	names []byte
	depth int
}

func (r *reader) document() error {
	if r.peek() != '{' {
		return r.expected("an object that maps the names of signals to values")
	}
	if err := r.object(); err != nil {
		return err
	}
	if r.peek(); r.at < len(r.text) {
		return r.expected("nothing after the object")
	}
	if slices.Contains(r.given, false) {
		return r.table.missing(r.given, string(r.names))
	}
	return nil
}

// each consumes an array or an object, whose opening bracket is next, and calls element for what it holds.
func (r *reader) each(closing byte, element func(index int) error) (err error) {
	if r.depth++; r.depth > maxDepth {
		return r.errorf("arrays and objects are nested more than %d deep", maxDepth)
	}
	r.at++
	for index, more := 0, !r.accept(closing); more; index++ {
		if err = element(index); err != nil {
			return err
		}
		if more, err = r.more(closing); err != nil {
			return err
		}
	}
	r.depth--
	return nil
}

// object reads the whole file's object, or a bus.
func (r *reader) object() error {
	parent := len(r.path)
	return r.each('}', func(int) error {
		if r.peek() != '"' {
			return r.expected("the name of a signal in double quotes")
		}
		key, err := r.quoted()
		if err != nil {
			return err
		}
		if parent+len(key) > maxNameLength {
			return r.errorf("a signal's name has more than %d characters", maxNameLength)
		}
		if !r.accept(':') {
			return r.expected("a colon")
		}
		if r.path = r.path[:parent]; parent > 0 {
			r.path = append(r.path, '.')
		}
		r.path = append(r.path, key...)
		if r.startsWithObject() {
			return r.buses()
		}
		return r.signal()
	})
}

// startsWithObject reports whether the next value is an object, or an array whose first element starts with one.
func (r *reader) startsWithObject() bool {
	ahead := r.scanner
	for ahead.peek() == '[' {
		ahead.at++
	}
	return ahead.peek() == '{'
}

// buses reads an object, or nested arrays of objects.
func (r *reader) buses() error {
	switch r.peek() {
	case '{':
		return r.object()
	case '[':
		parent := len(r.path)
		return r.each(']', func(index int) error {
			r.path = append(strconv.AppendInt(append(r.path[:parent], '['), int64(index), 10), ']')
			return r.buses()
		})
	}
	return r.expected(fmt.Sprintf("an object for %q, as for the elements before it", r.path))
}

// signal reads the values of the signal that path names.
func (r *reader) signal() error {
	r.peek()
	start := r.scanner
	var s Signal
	index, known := r.table.byHash[extend(hashOfNothing, r.path)]
	if known {
		s = r.table.signals[index]
	}
	given := r.given[s.Offset:][:s.Size]
	if slices.Contains(given, true) {
		return start.errorf("signal %q is given twice", r.path)
	}
	count, err := r.flatten(r.values[s.Offset:][:s.Size], 0)
	switch {
	case !known && count > 0: // snarkjs lets an unknown signal pass if it has no values.
		return start.errorf("%s", r.table.unknown(string(r.path)))
	case err != nil:
		return err
	case count != s.Size:
		return start.errorf("signal %q takes %s, found %d", r.path, countOfValues(s.Size), count)
	}
	for i := range given {
		given[i] = true
	}
	if count > 0 {
		r.names = append(append(r.names, r.path...), ' ')
	}
	return nil
}

// flatten reads a value or nested arrays of values into to[count:], and returns the new count.
// It only counts the values that do not fit.
func (r *reader) flatten(to []field.Element, count int) (_ int, err error) {
	first := r.peek()
	if first == '[' {
		err = r.each(']', func(int) (err error) {
			count, err = r.flatten(to, count)
			return err
		})
		return count, err
	}
	start := r.at
	var token []byte
	switch first {
	case '{':
		return count, r.errorf("signal %q mixes objects with other values", r.path)
	case '"':
		if token, err = r.quoted(); err != nil {
			return count, err
		}
	default:
		if token = r.word(); len(token) == 0 {
			return count, r.expected("a value")
		}
	}
	switch {
	case count >= len(to):
	case first == '"':
		err = r.table.modulus.fromString(&to[count], token)
	default:
		err = r.table.modulus.fromWord(&to[count], token)
	}
	if err != nil {
		r.at = start
		if len(to) == 1 {
			return count, r.errorf("signal %q %v", r.path, err)
		}
		return count, r.errorf("the value at index %d of signal %q %v", count, r.path, err)
	}
	return count + 1, nil
}

func countOfValues(n int) string {
	if n == 1 {
		return "1 value"
	}
	return strconv.Itoa(n) + " values"
}
