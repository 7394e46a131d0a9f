// Package clib is the C library without its C: keys, handles, the cache of keys, and return codes. Package
// lib/exports only turns pointers into the slices and strings that these functions take.
//
// No function keeps a reference to its arguments, which are the caller's memory.
package clib

import (
	"errors"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/internal/rapidsnark"
	"github.com/gnitro/gnitro/internal/support/guard"
	_ "github.com/gnitro/gnitro/stdhints" // Circuits from files bring no hints with them.
)

// gnark's logger would print wire values on the host program's standard output.
func init() { logger.Disable() }

// Code is what a C function returns. The headers in lib/include have the same numbers.
type Code int

// The codes of all three headers.
const (
	// OK is success, and a valid proof.
	OK Code = 0

	// ProverError is a failure that prover.h and gnitro.h have no other code for.
	ProverError Code = 1
	// ShortBuffer is for an output that does not fit.
	ShortBuffer Code = 2
	// WitnessLength is prover.h's, for a .wtns file with another number of wires than the key.
	WitnessLength Code = 3
	// InvalidWitness is gnitro.h's, for any failure that the witness is to blame for.
	InvalidWitness Code = 3

	// InvalidProof is verifier.h's, for a proof that was read and refused.
	InvalidProof Code = 1
	// VerifierError is verifier.h's, for any other failure.
	VerifierError Code = 2
)

// ProverCode is the code of prover.h for an error, which may be nil.
func ProverCode(err error) Code {
	switch {
	case err == nil:
		return OK
	case errors.Is(err, errShortBuffer):
		return ShortBuffer
	case errors.As(err, new(witnessLengthError)):
		return WitnessLength
	}
	return ProverError
}

// GnitroCode is the code of gnitro.h for an error, which may be nil.
func GnitroCode(err error) Code {
	if errors.Is(err, witness.ErrInvalidWitness) {
		return InvalidWitness
	}
	return ProverCode(err)
}

// VerifierCode is the code of verifier.h for an error, which may be nil.
func VerifierCode(err error) Code {
	switch {
	case err == nil:
		return OK
	case errors.Is(err, rapidsnark.ErrInvalid):
		return InvalidProof
	}
	return VerifierError
}

// Call runs the body of a C function, and returns its panic or its memory fault as an error.
//
// The body gets a goroutine of its own. So the CUDA driver is never called on the host program's thread, whose
// stack may be small and whose current CUDA context must stay as it is.
func Call(body func() error) error {
	return guard.Isolate(func() error {
		debug.SetPanicOnFault(true)
		return body()
	})
}

// Message returns an error's text and a zero byte, in at most capacity bytes. Bindings decode it as UTF-8, so it
// is made valid, and is cut between characters.
func Message(err error, capacity uint64) []byte {
	if capacity == 0 {
		return nil
	}
	text := strings.ToValidUTF8(strings.ReplaceAll(err.Error(), "\x00", "?"), "?")
	if uint64(len(text)) >= capacity {
		end := capacity - 1
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	return append([]byte(text), 0)
}
