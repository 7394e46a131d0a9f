package solver

import (
	"fmt"

	"github.com/consensys/gnark/constraint"
	"github.com/rs/zerolog"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// printLogs writes api.Println's lines as gnark does. Wires from the place of a failure on are unsolved.
func (s *Solver[F]) printLogs(logger zerolog.Logger, wires []F, failed uint32) error {
	if !s.HasLogs || logger.GetLevel() == zerolog.Disabled {
		return nil
	}
	original, err := s.Original()
	if err != nil {
		return err
	}
	show := func(terms []constraint.Term) string {
		for _, t := range terms {
			if by, computed := s.program.logged[t.VID]; computed && failed != circuit.LastPosition && s.Position(by) >= failed {
				return "<unsolved>"
			}
		}
		return s.Show(terms, wires)
	}
	if err := guard.Isolate(func() error {
		for _, entry := range original.Core.Logs {
			logger.Debug().Str(zerolog.CallerFieldName, entry.Caller).Msg(circuit.Format(original.Core, entry, show))
		}
		return nil
	}); err != nil {
		return fmt.Errorf("the solver's logger: %w", err)
	}
	return nil
}
