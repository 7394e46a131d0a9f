package inputs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"unicode"

	"github.com/gnitro/gnitro/internal/generator/field"
)

const (
	// maxValueLength bounds the characters of one value, since long ones take quadratic time to convert.
	maxValueLength = 1024
	// elementDigits is how many decimal digits always fit in an element's 256 bits.
	elementDigits = 77
	// limbDigits is how many decimal digits always fit in 64 bits.
	limbDigits = 19
)

// These errors complete a sentence about a value.
var (
	errNull      = errors.New("is null")
	errNotString = errors.New("is not an integer: a string may hold decimal digits after an optional sign, or digits after 0x, 0o or 0b")
	errNotNumber = errors.New("is not a JSON number, true or false: put hexadecimal numbers and leading zeros in quotes")
	errFraction  = errors.New("is not an integer")
	errRounded   = errors.New("has an exponent and is too large to be exact, so it may have been rounded: write all its digits")
	errLong      = fmt.Errorf("has more than %d characters", maxValueLength)
)

// modulus turns text into integers below a prime.
type modulus struct {
	prime *big.Int
	limbs field.Element
}

func newModulus(prime *big.Int) modulus { return modulus{prime, field.FromBig(prime)} }

// fromString reads the contents of a JSON string as JavaScript's BigInt does.
func (m *modulus) fromString(z *field.Element, text []byte) error {
	if m.fromDecimal(z, text) {
		return nil
	}
	if len(text) > maxValueLength {
		return errLong
	}
	digits, base := strings.TrimFunc(string(text), isJavaScriptSpace), 10
	if digits == "" {
		*z = field.Element{}
		return nil
	}
	if len(digits) > 2 && digits[0] == '0' && digits[2] != '-' && digits[2] != '+' {
		if i := strings.IndexByte("box", digits[1]|0x20); i >= 0 {
			digits, base = digits[2:], [...]int{2, 8, 16}[i]
		}
	}
	value, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return errNotString
	}
	m.reduce(z, value)
	return nil
}

func isJavaScriptSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }

// fromWord reads a value that has no quotes.
func (m *modulus) fromWord(z *field.Element, word []byte) error {
	switch {
	case (word[0] != '0' || len(word) == 1) && m.fromDecimal(z, word):
		return nil
	case string(word) == "true":
		*z = field.Element{1}
		return nil
	case string(word) == "false":
		*z = field.Element{}
		return nil
	case string(word) == "null":
		return errNull
	case len(word) > maxValueLength:
		return errLong
	case !json.Valid(word):
		return errNotNumber
	}
	value, err := exactInteger(word)
	if err != nil {
		return err
	}
	m.reduce(z, value)
	return nil
}

// exactInteger converts a valid JSON number. One with an exponent must also be a float64, so that snarkjs reads the same.
func exactInteger(number []byte) (*big.Int, error) {
	var float *big.Rat
	if bytes.ContainsAny(number, "eE") {
		// This comes first because it bounds the exponent.
		rounded, err := strconv.ParseFloat(string(number), 64)
		if err != nil {
			return nil, errRounded
		}
		if rounded == 0 {
			number = number[:bytes.IndexAny(number, "eE")]
		}
		float = new(big.Rat).SetFloat64(rounded)
	}
	value, ok := new(big.Rat).SetString(string(number))
	if !ok || !value.IsInt() || float != nil && float.Sign() == 0 && value.Sign() != 0 {
		return nil, errFraction
	}
	if float != nil && float.Cmp(value) != 0 {
		return nil, errRounded
	}
	return value.Num(), nil
}

func (m *modulus) reduce(z *field.Element, value *big.Int) {
	*z = field.FromBig(value.Mod(value, m.prime))
}

// fromDecimal reads the usual value, of up to 77 digits and nothing else, with no allocation. It reports whether text is one.
func (m *modulus) fromDecimal(z *field.Element, text []byte) bool {
	if len(text) == 1 && isDigit(text[0]) { // Many circuits take thousands of bits.
		*z = field.Element{uint64(text[0] - '0')}
		return true
	}
	if len(text) > elementDigits {
		return false
	}
	var value field.Element
	for len(text) > 0 {
		chunk := text[:min(len(text), limbDigits)]
		text = text[len(chunk):]
		carry, scale, ok := parseLimb(chunk)
		if !ok {
			return false
		}
		for i := range value {
			high, low := bits.Mul64(value[i], scale)
			value[i], carry = bits.Add64(low, carry, 0)
			carry += high
		}
	}
	// The primes have at least 254 bits, so this subtracts at most four times.
	for borrow := uint64(0); borrow == 0; {
		*z = value
		for i := range value {
			value[i], borrow = bits.Sub64(value[i], m.limbs[i], borrow)
		}
	}
	return true
}

// parseLimb returns the value of up to 19 digits, and 10 to the power of their number.
func parseLimb(digits []byte) (value, scale uint64, ok bool) {
	scale = 1
	for _, c := range digits {
		if !isDigit(c) {
			return 0, 0, false
		}
		value, scale = value*10+uint64(c-'0'), scale*10
	}
	return value, scale, true
}
