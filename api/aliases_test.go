// Package api_test pins what apidiff leaves out: it knows a type of an internal package by its name
// alone, so it sees no change to the fields or methods behind a public alias.
package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/prover"
)

func TestMemoryErrorKeepsItsFieldsAndMethods(t *testing.T) {
	released := struct{ Needed, Available int }{Needed: 3 << 20, Available: 2 << 20}
	err := prover.MemoryError(released) // Compiles only while the fields are these.
	require.Equal(t, backend.ErrNoMemory, err.Unwrap())
	require.Contains(t, err.Error(), "at least 3 MiB, and 2 MiB are available")
}
