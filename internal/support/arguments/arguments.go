// Package arguments checks what callers pass to the public packages, so that nil is an error and not a panic.
package arguments

import (
	"context"
	"errors"
	"reflect"
)

// IsNil also sees a nil pointer inside an interface.
func IsNil[T any](v T) bool {
	value := reflect.ValueOf(v)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

// CheckContext fails for a context that is nil or done.
func CheckContext(ctx context.Context) error {
	if ctx == nil {
		return errors.New("the context is nil")
	}
	return ctx.Err()
}

// Apply applies options in order. A nil one, as from a condition that did not hold, does nothing.
func Apply[Config any, Option ~func(*Config)](c *Config, opts []Option) {
	for _, apply := range opts {
		if apply != nil {
			apply(c)
		}
	}
}
