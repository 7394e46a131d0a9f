package solver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
)

// machine runs tasks on one core.
type machine[F comparable] struct {
	*run[F]
	arrays    [4][]F // What references point into.
	term      F
	divisions []division[F]
	hints     hintScratch[F]
	_         [64]byte // Keeps the next machine off this one's cache line.
}

// division waits for the end of its phase. Until then, z holds what is to be subtracted.
type division[F comparable] struct {
	z, denominator *F
	// scaled is the numerator times all earlier denominators, and product is all up to this one.
	scaled, product F
}

func newMachine[F comparable](r *run[F]) *machine[F] {
	m := &machine[F]{run: r}
	m.arrays[inCoefficients>>indexBits] = r.Coefficients
	m.hints.native.init(r.Field)
	return m
}

// wipeScratch drops what points into the caller's wires, and wipes the values that it has worked on.
func (m *machine[F]) wipeScratch() {
	var zero F
	s := &m.hints
	m.arrays[inWires>>indexBits], m.term, s.native.integer = nil, zero, zero
	wipe(m.arrays[inTemporaries>>indexBits])
	wipe(m.divisions)
	m.divisions = m.divisions[:0] // A task that ended abruptly leaves some.
	wipe(s.inputs)
	wipe(s.wide)
	wipe(s.count.rows)
	for _, t := range s.count.tallies[:cap(s.count.tallies)] {
		wipe(t.counts)
		wipe(t.queries)
	}
	for i, values := 0, s.values[:cap(s.values)]; i < len(values); i++ {
		wipe(values[i].Bits())
	}
}

func wipe[T comparable](s []T) { clear(s[:cap(s)]) }

func (m *machine[F]) at(reference uint32) *F {
	return &m.arrays[reference>>indexBits][reference&(1<<indexBits-1)]
}

// resize returns n elements, whatever their values, in s's memory if that is enough. Memory that it
// outgrows is wiped.
func resize[T any](s []T, n int) []T {
	grown := slices.Grow(s[:0], n)[:n]
	if n > cap(s) {
		clear(s[:cap(s)])
	}
	return grown
}

// executeGuarded is for code from a file, which nothing has checked but its checksum.
func (m *machine[F]) executeGuarded(t *task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the compiled solver is damaged: %v", cause)
		}
	}()
	m.execute(t)
	return nil
}

func (m *machine[F]) execute(t *task) {
	m.arrays[inWires>>indexBits] = m.wires
	m.arrays[inTemporaries>>indexBits] = resize(m.arrays[inTemporaries>>indexBits], int(t.temporaries))
	m.arrays[inConstants>>indexBits] = m.constants[t.firstConstant:]
	f := m.Field
	for code := t.code; len(code) > 0; {
		switch code[0] {
		case opLinear:
			end := 3 + 2*code[2]
			m.sum(m.at(code[1]), code[3:end])
			code = code[end:]
		case opMul:
			f.Mul(m.at(code[1]), m.at(code[2]), m.at(code[3]))
			code = code[4:]
		case opMulSub:
			f.Sub(m.at(code[1]), f.Mul(&m.term, m.at(code[2]), m.at(code[3])), m.at(code[4]))
			code = code[5:]
		case opDivide:
			m.divide(m.at(code[1]), m.at(code[2]), m.at(code[3]), m.at(code[4]))
			code = code[5:]
		case opFlush:
			m.flush()
			code = code[1:]
		case opHint, opWide:
			end := 6 + code[5]
			m.call(code[0] == opWide, &m.bound[code[1]], code[2], m.wires[code[3]:][:code[4]], code[6:end])
			code = code[end:]
		case opLookup:
			m.lookUp(m.at(code[1]), m.at(code[2]), code[3:7])
			code = code[7:]
		default:
			panic("unknown operation")
		}
	}
}

func (m *machine[F]) sum(z *F, pairs []uint32) {
	f := m.Field
	switch k, value := pairs[0], m.at(pairs[1]); {
	case k > 2*smallLimit:
		f.Mul(z, m.at(k), value)
		pairs = pairs[2:]
	case k == plusOne:
		*z, pairs = *value, pairs[2:]
	default:
		var zero F
		*z = zero
	}
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		k, value := pairs[0], m.at(pairs[1])
		if k > 2*smallLimit {
			f.Add(z, z, f.Mul(&m.term, m.at(k), value))
			continue
		}
		for ; k > smallLimit; k-- {
			f.Add(z, z, value)
		}
		for ; k < smallLimit; k++ {
			f.Sub(z, z, value)
		}
	}
}

// divide arranges for z = a/b - c. As in gnark, z is 0 where b is, and the row's check decides.
func (m *machine[F]) divide(z, a, b, c *F) {
	var zero F
	if *b == zero {
		*z = zero
		return
	}
	*z = *c
	m.divisions = append(m.divisions, division[F]{z: z, denominator: b, scaled: *a, product: *b})
	if n := len(m.divisions); n > 1 {
		d, before := &m.divisions[n-1], &m.divisions[n-2].product
		m.Field.Mul(&d.scaled, a, before)
		m.Field.Mul(&d.product, b, before)
	}
}

// flush finishes the pending divisions with one inversion, by Montgomery's trick.
func (m *machine[F]) flush() {
	if len(m.divisions) == 0 {
		return
	}
	f := m.Field
	inverse := f.Inverse(&m.term, &m.divisions[len(m.divisions)-1].product)
	for i := len(m.divisions) - 1; i >= 0; i-- {
		d := &m.divisions[i]
		f.Sub(d.z, f.Mul(&d.scaled, &d.scaled, inverse), d.z)
		f.Mul(inverse, inverse, d.denominator)
	}
	m.divisions = m.divisions[:0]
}

var errLookup = errors.New("a lookup's index is beyond its table")

// lookUp takes opLookup's operands from the instruction on.
func (m *machine[F]) lookUp(z, query *F, operands []uint32) {
	instruction, t, size, row := operands[0], &m.tables[operands[1]], operands[2], operands[3]
	if index, small := word(m.Field.Integer(&m.term, query)); small && index < uint64(size) {
		entry, _ := circuit.NextExpression(t.data[t.starts[index]:])
		m.Evaluate(z, &m.term, entry, m.wires)
	} else if clear(curve.Limbs(z)); !m.isAfterFailure(instruction) {
		m.fail(instruction, m.Unsatisfied(int(row), errLookup, nil))
	}
}
