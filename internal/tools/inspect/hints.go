package inspect

import (
	"fmt"
	"strings"
	"time"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/solver"
)

// HintTime is one hint's part in a solve.
type HintTime struct {
	Name   string `json:"name"`
	Calls  int    `json:"calls"`
	Native int    `json:"native"`
	// Percent is its share of all hints' time.
	Percent int `json:"percent"`
	// MS is summed over the cores. An estimate has none.
	MS float64 `json:"ms,omitempty"`
}

// HintTimes has the longest first.
type HintTimes []HintTime

// NewHintTimes takes what a solve has measured, or an estimate.
func NewHintTimes(list []solver.HintCalls, isMeasured bool) HintTimes {
	times, total := HintTimes{}, time.Duration(0)
	for _, h := range list {
		total += h.Time
	}
	for _, h := range list {
		t := HintTime{Name: h.Name, Calls: h.Calls, Native: h.Native, Percent: int((100*h.Time + total/2) / max(total, 1))}
		if isMeasured {
			t.MS = h.Time.Seconds() * 1000
		}
		times = append(times, t)
	}
	return times
}

// Calls counts those of all hints, and those that run natively.
func (times HintTimes) Calls() (all, native int) {
	for _, t := range times {
		all, native = all+t.Calls, native+t.Native
	}
	return all, native
}

// Lines has one for each hint.
func (times HintTimes) Lines() (lines []string) {
	for _, t := range times {
		line := fmt.Sprintf("%3d%% %s: %d of %d calls native", t.Percent, strings.TrimPrefix(t.Name, "github.com/consensys/"), t.Native, t.Calls)
		if t.MS > 0 {
			line += fmt.Sprintf(", %.1f ms", t.MS)
		}
		lines = append(lines, line)
	}
	return lines
}

func hintFacts(s *circuit.Summary, ccs constraint.ConstraintSystem) []Fact {
	times := NewHintTimes(solver.EstimateHints(s, ccs), false)
	all, native := times.Calls()
	return []Fact{{"hint_calls", all}, {"native_hint_calls", native}, {"hint_time_estimate", times}}
}
