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
	sizes  int // Its entry in leadingSizes.
}

func newHintUse[F comparable](id gnarksolver.HintID, name string) hintUse[F] {
	use := hintUse[F]{id: id, name: name, sizes: leadingSizes[name]}
	if use.ours, use.degree = nativeHint[F](name); id == circuit.CommitmentHint {
		use.degree = wide
	}
	return use
}

type boundHint[F comparable] struct {
	*hintUse[F]
	function gnarksolver.Hint
	// isGnarks is set where function is gnark's own, in a version that the native hints were tested against.
	isGnarks bool
	// native is nil unless isGnarks is set.
	native native[F]
	fast   fastForms[F]
}

func (r *run[F]) bindHints(functions map[gnarksolver.HintID]gnarksolver.Hint) error {
	var missing []string
	for i := range r.hints {
		use := &r.hints[i]
		function := functions[use.id]
		if function == nil {
			missing = append(missing, use.name)
			continue
		}
		r.bound[i] = boundHint[F]{hintUse: use, function: function, fast: fastFormsOf[F](function)}
		if testedGnark() && gnarksolver.GetHintName(function) == use.name {
			r.bound[i].isGnarks, r.bound[i].native = true, use.ours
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
	// places lists the inputs that have no word.
	places []int
	// unsigned are the inputs and outputs of a hint that takes machine words.
	unsigned []uint64
	integers
	emulated      *emulated.Scratch
	countWords    counter[word]
	countElements counter[F]
}

func (s *hintScratch[F]) wipe() {
	wipe(s.inputs)
	wipe(s.places)
	wipe(s.unsigned)
	s.integers.wipe()
	s.countWords.wipe()
	s.countElements.wipe()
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

// call runs a hint that has no native form, or whose native form has declined.
func (m *machine[F]) call(h *boundHint[F], instruction uint32, in []uint32, out wireRange) {
	if m.isAfterFailure(instruction) {
		m.clearWires(out)
		return
	}
	m.hints.latest = h.name
	done, err := m.callFast(h, in, out)
	if !done {
		err = m.callOpaque(h, len(in), func(i int) []uint64 { return m.limbs(in[i]) }, out)
	}
	if err != nil {
		m.clearWires(out)
		m.fail(instruction, err)
	}
}

func (m *machine[F]) clearWires(out wireRange) {
	z, words := m.outputs(out)
	clear(z)
	clear(words)
}
