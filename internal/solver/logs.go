package solver

import (
	"github.com/consensys/gnark/constraint"
	"github.com/rs/zerolog"

	"github.com/gnitro/gnitro/internal/circuit"
)

// printLogs writes api.Println's lines as gnark does. Wires from the place of a failure on are unsolved.
func (s *Solver[F]) printLogs(logger zerolog.Logger, wires []F, failed uint32) {
	if logger.GetLevel() == zerolog.Disabled {
		return
	}
	show := func(terms []constraint.Term) string {
		for _, t := range terms {
			if by, computed := s.program.logged[t.VID]; computed && failed != circuit.Whole && s.Order()[by] >= failed {
				return "<unsolved>"
			}
		}
		return s.Show(terms, wires)
	}
	for _, entry := range s.Gnark.Core.Logs {
		logger.Debug().Str(zerolog.CallerFieldName, entry.Caller).Msg(s.Format(entry, show))
	}
}
