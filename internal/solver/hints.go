package solver

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"unsafe"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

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
	native native[F]
	calls  int
	sizes  int // Its entry in leadingSizes.
}

func newHintUse[F comparable](id gnarksolver.HintID, name string) hintUse[F] {
	return hintUse[F]{id: id, name: name, native: nativeHint[F](name), sizes: leadingSizes[name]}
}

type boundHint[F comparable] struct {
	*hintUse[F]
	function gnarksolver.Hint
	// isGnarks is set where function is gnark's own, in a version that the native hints were tested against.
	isGnarks bool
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
		r.bound[i] = boundHint[F]{use, function, testedGnark() && gnarksolver.GetHintName(function) == use.name}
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
	latest string // The name of the last hint that was called on big integers.
	inputs []*F
	integers
	native nativeScratch[F]
	wide   []F
	count  countScratch[F]
}

// integers are the arguments of a hint on big integers. A hint may replace or change any of them.
type integers struct {
	modulus  big.Int
	values   []big.Int
	pointers []*big.Int
}

func (m *machine[F]) call(wide bool, h *boundHint[F], instruction uint32, outputs []F, operands []uint32) {
	if !wide {
		m.hints.inputs = resize(m.hints.inputs, len(operands))
		for i, operand := range operands {
			m.hints.inputs[i] = m.at(operand)
		}
		if h.isGnarks && h.native != nil && h.native(m, m.hints.inputs, outputs) {
			return
		}
	}
	if m.isAfterFailure(instruction) {
		clear(outputs)
		return
	}
	var err error
	if wide {
		err = m.callWide(h, wideInput[F]{m.run, m.wide[operands[0]]}, outputs)
	} else {
		err = m.callOpaque(h, outputs)
	}
	if err != nil {
		clear(outputs)
		m.fail(instruction, err)
	}
}

// callOpaque goes through gnark's hint interface, with the inputs in m.hints.inputs.
func (m *machine[F]) callOpaque(h *boundHint[F], outputs []F) error {
	s, count := &m.hints, len(m.hints.inputs)
	s.values, s.pointers = resize(s.values, count+len(outputs)), resize(s.pointers, count+len(outputs))
	for i := range s.values {
		words := s.values[i].Bits()[:0]
		if i < count {
			limbs := m.Field.Integer(&m.term, s.inputs[i])
			words = append(words, unsafe.Slice((*big.Word)(unsafe.Pointer(&limbs[0])), 8*len(limbs)/wordBytes)...)
		}
		s.pointers[i] = s.values[i].SetBits(words)
	}
	results := s.pointers[count:]
	s.latest = h.name
	err := callGuarded(m.ctx, h.name, h.sizes, h.function, s.modulus.Set(m.Field.Modulus), s.pointers[:count:count], results)
	for i, result := range results {
		m.Field.SetBigInt(&outputs[i], result)
	}
	return err
}

const wordBytes = int(unsafe.Sizeof(big.Word(0)))

// callGuarded turns a hint's panic into an error, and leaves no output nil. With checks deferred, a
// bad witness can reach a hint that gnark would never have called.
func callGuarded(
	ctx context.Context, name string, sizes int, hint gnarksolver.Hint, modulus *big.Int, inputs, outputs []*big.Int,
) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := checkSizes(name, sizes, inputs); err != nil {
		return err
	}
	err := guard.Recover(func() error { return hint(modulus, inputs, outputs) })
	if i := slices.Index(outputs, nil); i >= 0 {
		if err == nil {
			err = nilOutput(i)
		}
		for i := range outputs {
			outputs[i] = new(big.Int)
		}
	}
	if err != nil {
		return &HintError{name, err}
	}
	return nil
}
