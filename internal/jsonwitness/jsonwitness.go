// Package jsonwitness reads a witness from JSON by the names that a circuit stores, with no Go type.
//
// gnark names an input by joining the fields and indices on the way to it with "_". So the same is done
// to the way to each JSON value, and nested and flat witnesses are one case. No error holds a value.
package jsonwitness

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gnitro/gnitro/internal/curve"
)

// The limits on nesting, on the digits of a number, and on the bytes of a joined name.
const (
	MaxDepth  = 64
	MaxDigits = 1024
	MaxName   = 4096
)

func trim(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Is reports whether data starts as a JSON witness does. A binary one never does.
func Is(data []byte) bool { return startsWith(data, "{") }

// IsArray is Is for a list of values.
func IsArray(data []byte) bool { return startsWith(data, "[") }

func startsWith(data []byte, bracket string) bool {
	return bytes.HasPrefix(bytes.TrimLeft(trim(data), " \t\r\n"), []byte(bracket))
}

// ToBinary returns gnark's binary witness for the inputs with the given names, public ones first.
func ToBinary(data []byte, field curve.FieldInfo, names []string, public int) ([]byte, error) {
	index := make(map[string]int, len(names))
	for i, name := range names {
		if _, taken := index[name]; taken {
			return nil, fmt.Errorf("the circuit has two inputs named %q, so it needs a binary witness", name)
		}
		index[name] = i
	}
	var header []byte
	for _, count := range []int{public, len(names) - public, len(names)} {
		header = binary.BigEndian.AppendUint32(header, uint32(count))
	}
	encoded, given := slices.Concat(header, make([]byte, len(names)*field.Bytes())), make([]bool, len(names))
	if err := Walk(data, func(name, text string) error {
		i, known := index[name]
		switch {
		case !known:
			return fmt.Errorf("the circuit has no input named %.200q", name)
		case given[i]:
			return fmt.Errorf("input %q is given twice", name)
		}
		value, err := ParseInteger(text, field.Modulus)
		if err != nil {
			return fmt.Errorf("input %q %w", name, err)
		}
		value.FillBytes(encoded[len(header)+i*field.Bytes():][:field.Bytes()])
		given[i] = true
		return nil
	}); err != nil {
		return nil, err
	}
	return encoded, missing(names, given, public)
}

func missing(names []string, given []bool, public int) error {
	first := slices.Index(given, false)
	if first < 0 {
		return nil
	}
	err := fmt.Errorf("input %q is missing", names[first])
	if others := len(slices.DeleteFunc(slices.Clone(given[first+1:]), func(is bool) bool { return is })); others > 0 {
		err = fmt.Errorf("%w, and %d more", err, others)
	}
	if first == public && !slices.Contains(given[first:], true) {
		return fmt.Errorf("%w: a proof needs the full witness, and this has only public inputs", err)
	}
	return err
}

// ParseInteger takes decimal or 0x digits, with a sign or none. Its error is a predicate.
func ParseInteger(text string, modulus *big.Int) (*big.Int, error) {
	digits, negative := strings.CutPrefix(text, "-")
	base := 10
	if hex, isHex := strings.CutPrefix(strings.ToLower(digits), "0x"); isHex {
		digits, base = hex, 16
	}
	if len(digits) > MaxDigits {
		return nil, fmt.Errorf("has over %d digits", MaxDigits)
	}
	value, ok := new(big.Int).SetString(digits, base)
	switch {
	case !ok && base == 10 && json.Valid([]byte(text)) && strings.ContainsAny(digits, ".eE") && digits[0] <= '9':
		return nil, errors.New("has a fraction or an exponent: write all the digits of an integer")
	case !ok || strings.ContainsAny(digits, "+-"):
		return nil, errors.New("is not an integer in decimal or 0x form")
	case value.Cmp(modulus) >= 0:
		return nil, errors.New("is not below the field's modulus")
	case negative:
		value.Mod(value.Neg(value), modulus)
	}
	return value, nil
}

// Walk calls visit with the name and the text of each value. A null counts as absent.
func Walk(data []byte, visit func(name, text string) error) error {
	w := walker{json.NewDecoder(bytes.NewReader(trim(data))), visit}
	w.UseNumber()
	if err := w.value("", 0); err != nil {
		return err
	}
	if _, err := w.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("more follows the JSON value, at byte %d", w.InputOffset())
	}
	return nil
}

type walker struct {
	*json.Decoder
	visit func(name, text string) error
}

// token drops the decoder's own message, which quotes the data.
func (w walker) token() (json.Token, error) {
	token, err := w.Token()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("its JSON is cut short")
	} else if err != nil {
		return nil, fmt.Errorf("its JSON is malformed after byte %d", w.InputOffset())
	}
	return token, nil
}

func (w walker) value(name string, depth int) error {
	token, err := w.token()
	if err != nil || token == nil {
		return err
	}
	open, nests := token.(json.Delim)
	if !nests {
		return w.visit(name, fmt.Sprint(token))
	}
	if depth == MaxDepth {
		return fmt.Errorf("its JSON is nested over %d deep", MaxDepth)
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
		if len(inner) > MaxName {
			return fmt.Errorf("the name that starts %.40q has over %d bytes", inner, MaxName)
		}
		if open == '{' {
			if keys[inner] {
				return fmt.Errorf("input %.200q is given twice", inner)
			}
			keys[inner] = true
		}
		if err := w.value(inner, depth+1); err != nil {
			return err
		}
	}
	_, err = w.token()
	return err
}
