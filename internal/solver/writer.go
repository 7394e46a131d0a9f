package solver

import (
	"hash/maphash"
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
)

// form is the way in which an operation takes a value.
type form uint8

const (
	asElement form = iota
	asWord         // Where the value has none, the operation falls back on its element.
)

// writer turns linear expressions into code. Within a task, each is computed once.
type writer[F comparable] struct {
	field        *curve.Field[F]
	convert      *converter[F]
	coefficients []F
	degrees      *degrees

	// These are kept from one task to the next.
	constants     []F
	constantWords []word
	constantAt    map[F]uint32
	inverseOf     map[uint32]uint32
	relations     relations[F]
	seed          maphash.Seed
	scratch       [2]F

	code        []uint32
	temporaries []temporary
	computed    map[uint64]computed
	// deferred has the wires whose elements no opElements has written yet.
	deferred      []wireRange
	readsElements bool
	// terms has the (coefficient, value) pairs of the sum that is being written, as opLinear takes them.
	terms []uint32
}

type temporary struct {
	isWord     bool // As far as the degrees predict.
	hasElement bool // It is valid whatever the value.
}

type computed struct {
	terms     expression
	reference uint32
}

func newWriter[F comparable](p *program[F], d *degrees) *writer[F] {
	w := &writer[F]{
		field: p.Field, convert: p.convert, coefficients: p.Coefficients, degrees: d,
		constantAt: map[F]uint32{}, inverseOf: map[uint32]uint32{}, computed: map[uint64]computed{},
		seed: maphash.MakeSeed(),
	}
	w.relations.init(w)
	return w
}

func (w *writer[F]) reset() {
	w.code, w.temporaries, w.readsElements = w.code[:0], w.temporaries[:0], false
	clear(w.computed)
	w.relations.reset()
}

func (w *writer[F]) write(words ...uint32) { w.code = append(w.code, words...) }

func (w *writer[F]) constant(value F) uint32 {
	reference, known := w.constantAt[value]
	if !known {
		reference = inConstants | uint32(len(w.constants))
		w.constants, w.constantAt[value] = append(w.constants, value), reference
		w.constantWords = append(w.constantWords, w.convert.narrow(&w.constants[len(w.constants)-1], &w.scratch[1]))
	}
	return reference
}

// coefficient returns the form that a value takes in a term.
func (w *writer[F]) coefficient(value F) uint32 {
	w.scratch[0] = value
	if k, isSmall := asSmall(w.convert.narrow(&w.scratch[0], &w.scratch[1])); isSmall {
		return k
	}
	return w.constant(value)
}

// given is coefficient for one of gnark's.
func (w *writer[F]) given(id uint32) uint32 {
	if k, isSmall := asSmall(w.degrees.coefficients[id]); isSmall {
		return k
	}
	return inCoefficients | id
}

func asSmall(w word) (k uint32, isSmall bool) {
	shifted := uint64(w.value() + smallLimit)
	return uint32(shifted), shifted <= 2*smallLimit
}

// one is the reference to wire 0.
func (*writer[F]) one() uint32 { return inWires }

// isUnit reports whether one of gnark's coefficients is 1 or -1.
func (w *writer[F]) isUnit(coefficient uint32) bool {
	k := w.given(coefficient)
	return k == plusOne || k == minusOne
}

// divideBy divides a value by one of gnark's coefficients, which is nearly always 1.
func (w *writer[F]) divideBy(value, coefficient uint32, as form) uint32 {
	if w.given(coefficient) == plusOne {
		return value
	}
	inverse, known := w.inverseOf[coefficient]
	if !known {
		inverse = w.coefficient(*w.field.Inverse(new(F), &w.coefficients[coefficient]))
		w.inverseOf[coefficient] = inverse
	}
	w.term(inverse, value)
	return w.sum(as)
}

// value is compute for a hint or a lookup, which takes either form.
func (w *writer[F]) value(e expression) uint32 {
	if w.degrees.of(e).isWord() {
		return w.compute(e, asWord)
	}
	return w.compute(e, asElement)
}

// compute returns a reference to an expression's value, after writing any code that it takes.
func (w *writer[F]) compute(e expression, as form) uint32 {
	switch {
	case len(e) == 0:
		return inCoefficients | constraint.CoeffIdZero
	case len(e) == 1 && circuit.IsConstant(e[0]):
		return inCoefficients | e[0].CID
	case len(e) == 1 && w.given(e[0].CID) == plusOne:
		return inWires | e[0].VID
	}
	hash := maphash.Bytes(w.seed, curve.Bytes(e))
	earlier, ok := w.computed[hash]
	if ok = ok && slices.Equal(earlier.terms, e); ok && as == asElement {
		w.widen(earlier.reference)
		return earlier.reference
	}
	if ok && w.isWord(earlier.reference) {
		return earlier.reference
	}
	reference := w.relations.write(e, as)
	w.computed[hash] = computed{e, reference}
	return reference
}

// plain writes an expression term by term.
func (w *writer[F]) plain(e expression, as form) uint32 {
	w.add(e)
	return w.sum(as)
}

func (w *writer[F]) add(e expression) {
	for _, t := range e {
		if circuit.IsConstant(t) {
			w.term(plusOne, inCoefficients|t.CID)
		} else {
			w.term(w.given(t.CID), inWires|t.VID)
		}
	}
}

func (w *writer[F]) addNegated(e expression) {
	for _, t := range e {
		switch k := w.given(t.CID); {
		case circuit.IsConstant(t):
			w.term(minusOne, inCoefficients|t.CID)
		case k <= 2*smallLimit:
			w.term(2*smallLimit-k, inWires|t.VID)
		default:
			w.term(w.coefficient(*w.field.Neg(&w.scratch[0], &w.coefficients[t.CID])), inWires|t.VID)
		}
	}
}

// asDifference writes e as an earlier expression with a few changes, if the two differ only in their
// constants and their newest wires. That takes no algebra, and is what a running sum looks like.
func (w *writer[F]) asDifference(earlier computed, e expression, as form) (reference uint32, ok bool) {
	split := func(e expression) (constant *F, wires expression) {
		if len(e) > 0 && circuit.IsConstant(e[0]) {
			return &w.coefficients[e[0].CID], e[1:]
		}
		return &w.coefficients[constraint.CoeffIdZero], e
	}
	oldConstant, old := split(earlier.terms)
	constant, wires := split(e)
	for len(old) > 0 && len(wires) > 0 && old[0] == wires[0] {
		old, wires = old[1:], wires[1:]
	}
	if earlier.terms == nil || 2+len(old)+len(wires) > len(e)/2 {
		return 0, false
	}
	w.term(plusOne, earlier.reference)
	if *constant != *oldConstant {
		w.term(plusOne, w.constant(*w.field.Sub(&w.scratch[0], constant, oldConstant)))
	}
	w.addNegated(old)
	w.add(wires)
	return w.sum(as), true
}
