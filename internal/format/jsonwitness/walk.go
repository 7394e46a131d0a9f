package jsonwitness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// These are far beyond any circuit's, and bound the stack and the memory of the joined names.
const (
	maxDepth     = 64
	maxNameBytes = 4096
)

// Walk calls visit with the name and the text of each value. A null counts as absent.
func Walk(data []byte, visit func(name, text string) error) error {
	return (&walker{visit: visit}).run(data)
}

// WalkArray calls visit with the text of each item of an array, which may hold only numbers and strings.
// A null in place of the array is an empty one.
func WalkArray(data []byte, visit func(index int, text string) error) error {
	index := 0
	return (&walker{flat: true, visit: func(_, text string) error {
		index++
		return visit(index-1, text)
	}}).run(data)
}

type walker struct {
	*json.Decoder
	visit func(name, text string) error
	// flat refuses a null or a container within the outermost one.
	flat bool
	// ordered refuses an object with several members, since JSON gives their order no meaning.
	ordered bool
}

func (w *walker) run(data []byte) error {
	w.Decoder = json.NewDecoder(bytes.NewReader(data))
	w.UseNumber()
	if err := w.value("", 0); err != nil {
		return err
	}
	if _, err := w.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("more follows the JSON value, at byte %d", w.InputOffset())
	}
	return nil
}

// token drops the decoder's own message, which quotes the data.
func (w *walker) token() (json.Token, error) {
	token, err := w.Token()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("its JSON is cut short")
	} else if err != nil {
		return nil, fmt.Errorf("its JSON is malformed after byte %d", w.InputOffset())
	}
	return token, nil
}

func (w *walker) value(name string, depth int) error {
	token, err := w.token()
	open, nests := token.(json.Delim)
	switch {
	case err != nil:
		return err
	case w.flat && depth > 0 && (nests || token == nil):
		return fmt.Errorf("item %s of the array is no number", name)
	case token == nil:
		return nil
	case !nests:
		return w.visit(name, fmt.Sprint(token))
	case depth == maxDepth:
		return fmt.Errorf("its JSON is nested over %d deep", maxDepth)
	}
	keys := map[string]bool{}
	for i := 0; w.More(); i++ {
		inner := strconv.Itoa(i)
		if open == '{' {
			if token, err = w.token(); err != nil {
				return err
			}
			inner = fmt.Sprint(token)
		}
		if depth > 0 {
			inner = name + "_" + inner
		}
		switch {
		case len(inner) > maxNameBytes:
			return fmt.Errorf("the name that starts %.40q has over %d bytes", inner, maxNameBytes)
		case keys[inner]:
			return fmt.Errorf("input %.200q is given twice", inner)
		case w.ordered && len(keys) > 0:
			return ErrNeedsNames
		case open == '{':
			keys[inner] = true
		}
		if err := w.value(inner, depth+1); err != nil {
			return err
		}
	}
	_, err = w.token()
	return err
}
