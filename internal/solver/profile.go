package solver

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// HintCalls is one hint's part in a solve. Lists of them have the longest time first, and leave commitments out.
type HintCalls struct {
	Name  string
	Calls int
	// Native counts the calls that a native or a fast form takes.
	Native int
	// Time is summed over the cores.
	Time time.Duration
}

func byTime(list []HintCalls) []HintCalls {
	list = slices.DeleteFunc(list, func(h HintCalls) bool { return h.Calls == 0 })
	slices.SortFunc(list, func(a, b HintCalls) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name)) })
	return list
}

type reportKey struct{}

// ReportHints returns a context with which a compiled solver times its hints, and calls report as each solve ends.
func ReportHints(ctx context.Context, report func([]HintCalls)) context.Context {
	return context.WithValue(ctx, reportKey{}, report)
}

// tally is one machine's HintCalls.
type tally struct {
	calls, native int
	time          time.Duration
}

// sampledCalls is the number of a hint's first calls that a machine times. After those it times one in so many, since
// reading the clock takes longer than most native hints. It is prime, to keep out of step with a circuit's loops.
const sampledCalls = 61

// pauseFactor is how much longer than the mean a timed call takes where the system has paused it. It then stands for no others.
const pauseFactor = 100

// clockCost is what timing nothing at all gives.
var clockCost = sync.OnceValue(func() time.Duration {
	least := time.Duration(math.MaxInt64)
	for range sampledCalls {
		start := time.Now()
		least = min(least, time.Since(start))
	}
	return least
})

func (m *machine[F]) answerTimed(h *boundHint[F], c hintCall) {
	t, weight := &m.tallies[m.shapes[c.shape].hint], time.Duration(0)
	if t.calls++; t.calls <= sampledCalls || h.isStandard && m.verdict(c.shape) == untried {
		weight = 1
	} else if t.calls%sampledCalls == 0 {
		weight = sampledCalls
	}
	var start time.Time
	if weight > 0 {
		start = time.Now()
	}
	if m.answer(h, c) {
		t.native++
	}
	if weight == 0 {
		return
	}
	took := max(time.Since(start)-clockCost(), 0)
	if took > pauseFactor*t.time/time.Duration(t.calls) {
		weight = 1
	}
	t.time += weight * took
}

// reportHints adds up the machines' tallies, and clears them for the next solve.
func (r *run[F]) reportHints() {
	if r.report == nil {
		return
	}
	list := make([]HintCalls, len(r.hints))
	for _, m := range r.machines {
		for i, t := range m.tallies {
			list[i] = HintCalls{r.hints[i].name, list[i].Calls + t.calls, list[i].Native + t.native, list[i].Time + t.time}
		}
		clear(m.tallies)
	}
	r.report(byTime(list))
	r.report = nil
}

// EstimateHints predicts the report of a solve from the sizes of a validated system's calls. It cannot know
// which calls a native or a fast form will decline, or how slow any other hint is.
func EstimateHints(s *circuit.Summary, ccs constraint.ConstraintSystem) []HintCalls {
	core := gnarktypes.Core(s.Curve, ccs)
	calls, uses := map[shapeKey]int{}, map[gnarksolver.HintID]*hintUse[fourLimbs]{}
	for key := range hintCalls(core) {
		if key.id != circuit.CommitmentHint {
			calls[key]++
		}
	}
	for key, count := range calls {
		if uses[key.id] == nil {
			use := newHintUse[fourLimbs](s, key.id) // No cost depends on the field.
			uses[key.id] = &use
		}
		uses[key.id].calls += count
	}
	isCompiled, totals := whyUnsupported(core) == nil, map[gnarksolver.HintID]HintCalls{}
	for key, count := range calls {
		use, total := uses[key.id], totals[key.id]
		total.Name, total.Calls = use.name, use.calls
		hasForm := use.ours != nil || hasFastForm(gnarksolver.GetRegisteredHint(key.id))
		if isCompiled && (use.name == countHint || hasForm && key.inputs <= wideInputs) {
			total.Native += count
		}
		total.Time += time.Duration(count * use.cost(int(key.inputs), int(key.outputs)))
		totals[key.id] = total
	}
	return byTime(slices.Collect(maps.Values(totals)))
}
