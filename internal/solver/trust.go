package solver

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sort"
	"sync/atomic"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// A hint can keep its name and change its meaning, in a fork of gnark or in a new version. So a native hint is
// compared with gnark's function: on the first calls of each shape, and on all calls that a failure depends on.
// One difference turns it off for the life of the solver.

const (
	// firstComparisons is the number of calls of a shape that must agree.
	firstComparisons = 8
	// maxComparedCost leaves slower hints to be compared only after a failure. gnark takes 70 ms to reduce a
	// lattice, and a second to count the lookups of a large circuit, which the first proof would wait for.
	maxComparedCost = 100_000
)

type verdict uint8

const (
	untried verdict = iota
	trusted
	refuted
)

// trust is what all solves of a program have learnt about its native hints.
type trust struct {
	toCompare []atomic.Int32 // By shape: the calls that have yet to agree.
	differs   []atomic.Bool  // By hint.
}

func newTrust[F comparable](p *program[F]) *trust {
	t := &trust{make([]atomic.Int32, len(p.shapes)), make([]atomic.Bool, len(p.hints))}
	for i, shape := range p.shapes {
		if use := &p.hints[shape.hint]; use.ours != nil && use.cost(int(shape.inputs), int(shape.outputs)) <= maxComparedCost {
			t.toCompare[i].Store(firstComparisons)
		}
	}
	return t
}

// refutations counts the hints that are off.
func (t *trust) refutations() (count int) {
	for i := range t.differs {
		if t.differs[i].Load() {
			count++
		}
	}
	return count
}

func (r *run[F]) verdict(shape uint32) verdict {
	switch {
	case r.differs[r.shapes[shape].hint].Load():
		return refuted
	case r.toCompare[shape].Load() > 0:
		return untried
	}
	return trusted
}

// compare follows a call that the native hint has taken. The result of gnark's function replaces its outputs.
func (m *machine[F]) compare(h *boundHint[F], c hintCall) (agrees bool, err error) {
	m.flush() // The native hint may have left a division to the end of the phase.
	s := &m.hints
	outputs, _ := m.outputs(c.out)
	s.compared = resize(s.compared, len(outputs))
	copy(s.compared, outputs)
	err = m.callOpaque(h, c)
	if agrees = err == nil && slices.Equal(s.compared, outputs); agrees && m.toCompare[c.shape].Load() > 0 {
		m.toCompare[c.shape].Add(-1)
	} else if !agrees && (err == nil || errors.As(err, new(*HintError))) {
		m.differs[m.shapes[c.shape].hint].Store(true)
	}
	return agrees, err
}

// audit leaves the outputs of all other hints as they are, so none of the user's is called again.
func (m *machine[F]) audit(h *boundHint[F], c hintCall) {
	if !h.isStandard || c.instruction > m.lastAudited || m.verdict(c.shape) == refuted {
		return
	}
	s := &m.hints
	outputs, words := m.outputs(c.out)
	s.compared = resize(s.compared, len(outputs))
	if copy(s.compared, outputs); m.callNative(h, c) {
		_, _ = m.compare(h, c) // Only the verdict matters.
		return
	}
	copy(outputs, s.compared) // A native hint may write some before it declines.
	clear(words)
}

// Attempt is a solve, and the check of its rows.
type Attempt[F comparable] struct {
	solver      *Solver[F]
	refutations int
}

// NewAttempt must come before the solve.
func (s *Solver[F]) NewAttempt() Attempt[F] {
	if s.program == nil {
		return Attempt[F]{}
	}
	return Attempt[F]{s, s.trust.refutations()}
}

// ShouldRetry reports whether a native hint may be to blame for a failure, and is now off. Each hint can cause
// that only once. It takes the wires as the solve left them, and may change them. A zero Attempt is never retried.
func (a Attempt[F]) ShouldRetry(ctx context.Context, failure error, wires []F) bool {
	s := a.solver
	if s == nil || failure == nil || ctx.Err() != nil {
		return false
	}
	last := uint32(math.MaxUint32)
	if broken, isRow := gnarktypes.AsUnsatisfied(s.Curve, failure); isRow {
		last = s.lastInstructionOf(broken.CID)
	} else if !errors.As(failure, new(*HintError)) {
		return false
	}
	// The run is not kept, since gnark's functions make it grow by a big.Int for each lookup.
	r := newRun(s.program, s.trust)
	r.isAudit, r.lastAudited = true, last
	registered := map[gnarksolver.HintID]gnarksolver.Hint{}
	for _, h := range r.hints {
		registered[h.id] = gnarksolver.GetRegisteredHint(h.id)
	}
	_ = r.bindHints(registered) // Those that only an option gives are not native.
	r.execute(ctx, wires, Callbacks[F]{}, runtime.GOMAXPROCS(0), 0, r.firstTailTask)
	return s.trust.refutations() > a.refutations
}

// lastInstructionOf returns the last that a row can depend on.
func (s *Solver[F]) lastInstructionOf(row int) uint32 {
	original, err := s.Original()
	if err != nil {
		return math.MaxUint32
	}
	list := original.Core.Instructions
	return uint32(sort.Search(len(list), func(i int) bool { return int(list[i].ConstraintOffset) > row }) - 1)
}
