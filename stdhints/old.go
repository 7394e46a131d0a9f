package stdhints

import (
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/solver/oldhints"
)

// These stay out of gnark's registry, where some of their names have another layout. Only gnitro's solvers find them.
func init() { circuit.OldHints = oldhints.All }
