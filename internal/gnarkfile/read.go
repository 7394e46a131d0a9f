// Package gnarkfile reads and writes gnark's files. Its errors name the file and the cause, where
// gnark's readers would panic or exhaust memory on a file of the wrong kind.
package gnarkfile

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// read hands a file's content to decode.
func read[T any](path, kind string, decode func([]byte) (T, error)) (result T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return result, fmt.Errorf("read the %s: %w", kind, err)
	}
	return Decode(path, kind, data, decode)
}

// Decode hands the content of a file to decode, and names the file in any error.
func Decode[T any](path, kind string, data []byte, decode func([]byte) (T, error)) (result T, err error) {
	if err = errEmpty; len(data) > 0 {
		result, err = decode(data)
	}
	if start := string(data[:min(len(data), 4)]); err != nil && slices.Contains([]string{"r1cs", "zkey", "wtns"}, start) {
		err = fmt.Errorf("it is circom's .%s file", start)
	}
	return result, Name(path, kind, err)
}

var errEmpty = errors.New("it is empty")

// Name says which file an error is about.
func Name(path, kind string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("read %s as a gnark %s: %w", path, kind, err)
}

// recoverDamage turns a decoder's panic into its error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is damaged: %v", cause)
	}
}
