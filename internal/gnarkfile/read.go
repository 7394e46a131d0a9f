// Package gnarkfile reads and writes gnark's files. Its errors name the file and the cause, where
// gnark's readers would panic or exhaust memory on a file of the wrong kind.
package gnarkfile

import (
	"errors"
	"fmt"
	"os"
)

// read hands a file's content to decode.
func read[T any](path, kind string, decode func([]byte) (T, error)) (result T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return result, fmt.Errorf("read the %s: %w", kind, err)
	}
	if err = errEmpty; len(data) > 0 {
		result, err = decode(data)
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
