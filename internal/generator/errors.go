package generator

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/inputs"
	"github.com/gnitro/gnitro/internal/generator/sandbox"
)

var (
	// ErrInput is wrapped by the errors for an input.json that is malformed, or does not have the circuit's signals.
	ErrInput = inputs.ErrInput
	// ErrFailed is wrapped by the errors of a generator that stops on well-formed inputs: an AssertError, an integer
	// division by zero, or a lack of memory or stack.
	ErrFailed = errors.New("the witness generator failed")
)

// AssertError is an assert, or a constraint, that the inputs do not satisfy.
type AssertError struct {
	// Message has a line such as "Error in template Num2Bits_3 line: 38" for the assert, and then one for each
	// template around it. It has no signal's value.
	Message string
}

// Error returns the text of snarkjs.
func (e *AssertError) Error() string { return strings.TrimSpace("Assert Failed. " + e.Message) }

func (e *AssertError) Unwrap() error { return ErrFailed }

// assertCode is the exception code of a failed assert.
const assertCode = 4

// exceptions are the texts that snarkjs has for the other codes.
var exceptions = map[int]string{
	1: "Signal not found.",
	2: "Too many signals set.",
	3: "Signal already set.",
	5: fmt.Sprintf("Not enough memory. The limit is %d MiB.", sandbox.MaxMemory>>20),
	6: "Input signal array access exceeds the size.",
}

// explain turns the exception or the trap that stopped a .wasm into an error that wraps ErrFailed. It leaves other errors as they are.
func explain(err error) error {
	var exception *bytecode.Exception
	switch {
	case errors.As(err, &exception):
		return exceptionError(exception.Code, exception.Message)
	case errors.As(err, new(*sandbox.Trap)):
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return err
}

func exceptionError(code int, message string) error {
	if message = strings.TrimSpace(message); code == assertCode {
		return &AssertError{message}
	}
	text, known := exceptions[code]
	if !known {
		text = "Unknown error."
	}
	return fmt.Errorf("%w: %s", ErrFailed, strings.TrimSpace(text+" "+message))
}
