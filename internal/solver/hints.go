package solver

import (
	"errors"
	"fmt"
	"unsafe"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/solver/emulated"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// MaskHint draws the value that hides a commitment. Like every hint, it is called once for each
// use and each solve: calls are never merged, folded or cached.
const MaskHint = "github.com/consensys/gnark/internal/hints.Randomize"

// ErrMissingHints is wrapped by the error for hints that nothing has registered.
var ErrMissingHints = errors.New("solver missing hint(s)")

// HintError is the failure of a hint, by its own error or by its abrupt end.
type HintError struct {
	// Name is empty where gnark's solver ran one of gnark's hints, and did not say which.
	Name string
	// Err may quote the hint's inputs, which are secret.
	Err error
}

func (e *HintError) Error() string {
	if errors.Is(e.Err, guard.ErrPanic) || errors.Is(e.Err, guard.ErrGoexit) || errors.As(e.Err, new(nilOutput)) {
		return fmt.Sprintf("%s %v", e.Hint(), e.Err)
	}
	return fmt.Sprintf("%s: %v", e.Hint(), e.Err)
}

func (e *HintError) Unwrap() error { return e.Err }

// Hint says which hint failed, and nothing of its inputs.
func (e *HintError) Hint() string {
	if e.Name == "" {
		return "one of gnark's hints"
	}
	return "hint " + e.Name
}

// nilOutput is the error for a hint that replaced the output of that number with nil.
type nilOutput int

func (i nilOutput) Error() string { return fmt.Sprintf("left output %d nil", int(i)) }

// hintUse is a hint that the system calls. Which function answers is known only when solving.
type hintUse[F comparable] struct {
	id     gnarksolver.HintID
	name   string
	ours   native[F]
	degree degree // Of its outputs.
	calls  int
	sizes  int // The number of its first inputs that checkSizes takes.
}

func newHintUse[F comparable](s *circuit.Summary, id gnarksolver.HintID) hintUse[F] {
	use := hintUse[F]{id: id, name: s.Hints[id], sizes: leadingSizes(s, id)}
	if use.ours, use.degree = nativeHint[F](use.name); id == circuit.CommitmentHint {
		use.degree = wide
	}
	return use
}

// callShape is the calls of one hint that have the same numbers of inputs and outputs. hint is a place in program.hints.
type callShape struct{ hint, inputs, outputs uint32 }

type boundHint[F comparable] struct {
	*hintUse[F]
	function gnarksolver.Hint
	// isStandard is set where function is the one of the hint's name, and no override. Only then may ours stand in for it.
	isStandard bool
	fast       fastForms[F]
}

// bindHints fails if a function is missing, and binds the others all the same.
func (r *run[F]) bindHints(functions map[gnarksolver.HintID]gnarksolver.Hint) error {
	var missing []string
	for i := range r.hints {
		h := boundHint[F]{hintUse: &r.hints[i]}
		if h.function, h.isStandard = r.HintFunction(h.id, functions[h.id]); h.function == nil {
			missing = append(missing, h.name)
		} else {
			h.fast = fastFormsOf[F](h.function)
		}
		r.bound[i] = h
	}
	for i, shape := range r.shapes {
		r.direct[i], r.pairHints[i] = nil, noPairHint
		if h := &r.bound[shape.hint]; h.isStandard && r.verdict(uint32(i)) == trusted && r.report == nil && !r.isAudit {
			r.direct[i], r.pairHints[i] = h.ours, r.pairHint(uint32(i))
		}
	}
	return missingHints(missing)
}

func missingHints(names []string) error {
	if names == nil {
		return nil
	}
	return fmt.Errorf("%w: %v: register them, and import gnitro's package stdhints for gnark's own", ErrMissingHints, names)
}

// hintScratch is a machine's memory for calling hints.
type hintScratch[F comparable] struct {
	latest string // The name of the last hint that was called, of those that are not ours.
	// inputs are those of a hint that takes them as elements.
	inputs []F
	// compared are the outputs of a native hint, while gnark's function runs.
	compared []F
	// places lists the inputs that have no word.
	places []int
	// unsigned are the inputs and outputs of a hint that takes machine words.
	unsigned []uint64
	integers
	emulated *emulated.Scratch
}

func (s *hintScratch[F]) wipe() {
	wipe(s.inputs)
	wipe(s.compared)
	wipe(s.places)
	wipe(s.unsigned)
	s.integers.wipe()
	if s.emulated != nil {
		s.emulated.Wipe()
	}
}

// gather copies the elements of a hint's inputs. They stay valid until the next call.
func (m *machine[F]) gather(in []uint32) []F {
	s := &m.hints
	s.inputs = resize(s.inputs, len(in))
	for i, reference := range in {
		s.inputs[i] = *m.element(reference)
	}
	return s.inputs
}

// gatherIntegers is gather for the limbs of the integers that the inputs stand for. It converts those that have
// no word as one vector.
func (m *machine[F]) gatherIntegers(in []uint32) []F {
	s := &m.hints
	s.inputs, s.places = resize(s.inputs, 2*len(in)), s.places[:0]
	integers, elements := s.inputs[:len(in)], s.inputs[len(in):]
	clear(integers)
	for i, reference := range in {
		if value := m.word(reference).value(); value >= 0 {
			curve.Limbs(&integers[i])[0] = uint64(value)
		} else {
			elements[len(s.places)], s.places = *m.element(reference), append(s.places, i)
		}
	}
	elements = elements[:len(s.places)]
	m.Field.Integers(elements, elements)
	for i, place := range s.places {
		integers[place] = elements[i]
	}
	return integers
}

// allLimbs views the memory of elements.
func allLimbs[F comparable](s []F) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*curve.SizeOf[F]()/8)
}

// hintCall is the operands of opHint or of opWide.
type hintCall struct {
	shape, instruction uint32
	out                wireRange
	in                 []uint32  // References, where it is not wide.
	wide               *wideCall // Nil where it is not.
}

// call runs a hint that is not in run.direct, or whose native form has declined.
func (m *machine[F]) call(c hintCall) {
	h := &m.bound[m.shapes[c.shape].hint]
	switch {
	case m.isAudit:
		m.audit(h, c)
	case m.report != nil && h.id != circuit.CommitmentHint:
		m.answerTimed(h, c)
	default:
		m.answer(h, c)
	}
}

// answer writes a call's outputs, and reports whether a native or a fast form gave them.
func (m *machine[F]) answer(h *boundHint[F], c hintCall) (isNative bool) {
	verdict := refuted
	if h.isStandard {
		verdict = m.verdict(c.shape)
	}
	if verdict == trusted && m.callNative(h, c) {
		return true
	}
	if m.isAfterFailure(c.instruction) {
		m.clearWires(c.out)
		return false
	}
	var err error
	switch m.hints.latest = h.name; {
	case h.id == circuit.CommitmentHint:
		err = m.commit(c.out.first)
	case verdict == untried && m.callNative(h, c):
		isNative, err = m.compare(h, c)
	default:
		if isNative, err = m.callFast(h, c); !isNative {
			err = m.callOpaque(h, c)
		}
	}
	if err != nil {
		m.clearWires(c.out)
		m.fail(c.instruction, err)
	}
	return isNative
}

func (m *machine[F]) callNative(h *boundHint[F], c hintCall) (taken bool) {
	if c.wide != nil {
		return h.name == countHint && m.count(wideInput[F]{m.run, *c.wide}, c.out)
	}
	return h.ours != nil && h.ours(m, c.in, c.out)
}

func (m *machine[F]) commit(wire uint32) (err error) {
	index, _ := m.CommitmentOf(int(wire))
	m.wires[wire], err = CommitTo(&m.Summary, index, m.wires, m.callbacks.Commit)
	return err
}

func (m *machine[F]) clearWires(out wireRange) {
	z, words := m.outputs(out)
	clear(z)
	clear(words)
}
