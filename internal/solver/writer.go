package solver

import (
	"hash/maphash"
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
)

// smallIntegers recognises the coefficients from -smallLimit to smallLimit.
type smallIntegers[F comparable] struct {
	values [2*smallLimit + 1]F
	// coefficients has the word that stands for each of gnark's coefficients in code.
	coefficients []uint32
}

func newSmallIntegers[F comparable](f *curve.Field[F], table []F) *smallIntegers[F] {
	s := &smallIntegers[F]{coefficients: make([]uint32, len(table))}
	for k := range smallLimit + 1 {
		f.Neg(&s.values[smallLimit-k], f.SetUint64(&s.values[smallLimit+k], uint64(k)))
	}
	for id, value := range table {
		s.coefficients[id] = inCoefficients | uint32(id)
		if k := slices.Index(s.values[:], value); k >= 0 {
			s.coefficients[id] = uint32(k)
		}
	}
	return s
}

const plusOne, minusOne = smallLimit + 1, smallLimit - 1

// writer turns linear expressions into code. Within a task, each is computed once.
type writer[F comparable] struct {
	field        *curve.Field[F]
	coefficients []F
	small        *smallIntegers[F]

	// These are kept from one task to the next.
	constants  []F
	constantAt map[F]uint32
	inverseOf  map[uint32]uint32
	relations  relations[F]
	seed       maphash.Seed
	negated    F

	code        []uint32
	temporaries uint32
	computed    map[uint64]computed
}

type computed struct {
	terms     expression
	reference uint32
}

func newWriter[F comparable](system *circuit.System[F], small *smallIntegers[F]) *writer[F] {
	w := &writer[F]{
		field: system.Field, coefficients: system.Coefficients, small: small,
		constantAt: map[F]uint32{}, inverseOf: map[uint32]uint32{}, computed: map[uint64]computed{},
		seed: maphash.MakeSeed(),
	}
	w.relations.init(w)
	return w
}

func (w *writer[F]) reset() {
	w.code, w.temporaries = w.code[:0], 0
	clear(w.computed)
	w.relations.reset()
}

func (w *writer[F]) write(words ...uint32) { w.code = append(w.code, words...) }

func (w *writer[F]) constant(value F) uint32 {
	reference, known := w.constantAt[value]
	if !known {
		reference = inConstants | uint32(len(w.constants))
		w.constants, w.constantAt[value] = append(w.constants, value), reference
	}
	return reference
}

// coefficient returns the form that a value takes in a term.
func (w *writer[F]) coefficient(value F) uint32 {
	if k := slices.Index(w.small.values[:], value); k >= 0 {
		return uint32(k)
	}
	return w.constant(value)
}

// one is the reference to wire 0.
func (*writer[F]) one() uint32 { return inWires }

// linear starts a sum of count terms, which the caller writes next, and returns its reference.
func (w *writer[F]) linear(count int) uint32 {
	reference := inTemporaries | w.temporaries
	w.temporaries++
	w.write(opLinear, reference, uint32(count))
	return reference
}

// divideBy divides a value by one of gnark's coefficients, which is nearly always 1.
func (w *writer[F]) divideBy(value, coefficient uint32) uint32 {
	if w.small.coefficients[coefficient] == plusOne {
		return value
	}
	inverse, known := w.inverseOf[coefficient]
	if !known {
		inverse = w.coefficient(*w.field.Inverse(new(F), &w.coefficients[coefficient]))
		w.inverseOf[coefficient] = inverse
	}
	reference := w.linear(1)
	w.write(inverse, value)
	return reference
}

// value returns a reference to an expression's value, after writing any code that it takes.
func (w *writer[F]) value(e expression) uint32 {
	switch {
	case len(e) == 0:
		return inCoefficients | constraint.CoeffIdZero
	case len(e) == 1 && circuit.IsConstant(e[0]):
		return inCoefficients | e[0].CID
	case len(e) == 1 && w.small.coefficients[e[0].CID] == plusOne:
		return inWires | e[0].VID
	}
	hash := maphash.Bytes(w.seed, curve.Bytes(e))
	if earlier, ok := w.computed[hash]; ok && slices.Equal(earlier.terms, e) {
		return earlier.reference
	}
	reference := w.relations.write(e)
	w.computed[hash] = computed{e, reference}
	return reference
}

// plain writes an expression term by term.
func (w *writer[F]) plain(e expression) uint32 {
	reference := w.linear(len(e))
	w.add(e)
	return reference
}

func (w *writer[F]) add(e expression) {
	for _, t := range e {
		if circuit.IsConstant(t) {
			w.write(plusOne, inCoefficients|t.CID)
		} else {
			w.write(w.small.coefficients[t.CID], inWires|t.VID)
		}
	}
}

func (w *writer[F]) addNegated(e expression) {
	for _, t := range e {
		if circuit.IsConstant(t) {
			w.write(minusOne, inCoefficients|t.CID)
		} else {
			w.write(w.coefficient(*w.field.Neg(&w.negated, &w.coefficients[t.CID])), inWires|t.VID)
		}
	}
}

// asDifference writes e as an earlier expression with a few changes, if the two differ only in their
// constants and their newest wires. That takes no algebra, and is what a running sum looks like.
func (w *writer[F]) asDifference(earlier computed, e expression) (reference uint32, ok bool) {
	split := func(e expression) (constant, wires expression) {
		if len(e) > 0 && circuit.IsConstant(e[0]) {
			return e[:1], e[1:]
		}
		return nil, e
	}
	oldConstant, old := split(earlier.terms)
	constant, wires := split(e)
	for len(old) > 0 && len(wires) > 0 && old[0] == wires[0] {
		old, wires = old[1:], wires[1:]
	}
	count := 1 + len(oldConstant) + len(old) + len(constant) + len(wires)
	if count > len(e)/2 {
		return 0, false
	}
	reference = w.linear(count)
	w.write(plusOne, earlier.reference)
	w.addNegated(oldConstant)
	w.addNegated(old)
	w.add(constant)
	w.add(wires)
	return reference, true
}
