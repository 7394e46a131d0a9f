package jsonwitness

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
)

// maxDigits is four times what the largest field needs, and keeps parsing a number quick.
const maxDigits = 1024

// ErrNotReduced is the error for an integer that is too large for its field.
var ErrNotReduced = errors.New("is not below the field's modulus")

// ParseInteger is for a prover's own inputs. It takes decimal or 0x digits, and a negative number stands
// for the modulus less its magnitude. The error completes a sentence about the number.
func ParseInteger(text string, modulus *big.Int) (*big.Int, error) {
	digits, negative := strings.CutPrefix(text, "-")
	value, err := parseDigits(digits, modulus)
	if err == nil && negative {
		value.Mod(value.Neg(value), modulus)
	}
	return value, err
}

// ParseUnsigned is ParseInteger for what a verifier reads, where no two integers may stand for one element.
func ParseUnsigned(text string, modulus *big.Int) (*big.Int, error) {
	if strings.HasPrefix(text, "-") {
		return nil, errors.New("is negative, and a verifier takes only integers from 0 up to the field's modulus")
	}
	return parseDigits(text, modulus)
}

func parseDigits(text string, modulus *big.Int) (*big.Int, error) {
	digits, base := text, 10
	if hex, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex {
		digits, base = hex, 16
	}
	if len(digits) > maxDigits {
		return nil, fmt.Errorf("has over %d digits", maxDigits)
	}
	value, ok := new(big.Int).SetString(digits, base)
	switch {
	case !ok && base == 10 && json.Valid([]byte(text)) && strings.ContainsAny(digits, ".eE") && digits[0] <= '9':
		return nil, errors.New("has a fraction or an exponent: write all the digits of an integer")
	case !ok || strings.ContainsAny(digits, "+-"):
		return nil, errors.New("is not an integer in decimal or 0x form")
	case value.Cmp(modulus) >= 0:
		return nil, ErrNotReduced
	}
	return value, nil
}
