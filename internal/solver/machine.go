package solver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
)

// machine runs tasks on one core.
type machine[F comparable] struct {
	*run[F]
	// What references point into.
	arrays [4][]F
	words  [4][]word

	term, integer, side F
	divisions           divisions[F]
	hints               hintScratch[F]
	tallies             []tally  // By hint.
	_                   [64]byte // Keeps the next machine off this one's cache line.
}

func newMachine[F comparable](r *run[F]) *machine[F] {
	m := &machine[F]{run: r, tallies: make([]tally, len(r.hints))}
	m.arrays[inCoefficients>>indexBits] = r.Coefficients
	m.words[inCoefficients>>indexBits], m.words[inWires>>indexBits] = r.coefficientWords, r.wireWords
	return m
}

// wipeScratch drops what points into the caller's wires, and wipes the values that it has worked on.
func (m *machine[F]) wipeScratch() {
	var zero F
	m.arrays[inWires>>indexBits], m.term, m.integer, m.side = nil, zero, zero, zero
	wipe(m.arrays[inTemporaries>>indexBits])
	wipe(m.words[inTemporaries>>indexBits])
	m.divisions.wipe()
	m.hints.wipe()
}

func wipe[T comparable](s []T) { clear(s[:cap(s)]) }

func (m *machine[F]) at(reference uint32) *F {
	return &m.arrays[reference>>indexBits][reference&indexMask]
}

// resize returns n elements, whatever their values, in s's memory if that is enough. Memory that it
// outgrows is wiped.
func resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := slices.Grow(s[:0], n)[:n]
	clear(s[:cap(s)])
	return grown
}

// executeGuarded is for code from a file, which nothing has checked but its checksum.
func (m *machine[F]) executeGuarded(t *task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the compiled solver is damaged: %v", cause)
		}
	}()
	m.load(t)
	m.execute(t.code)
	return nil
}

// load points the arrays at a task's values.
func (m *machine[F]) load(t *task) {
	const temporaries, constants = inTemporaries >> indexBits, inConstants >> indexBits
	m.arrays[inWires>>indexBits] = m.wires
	m.arrays[constants], m.words[constants] = m.constants[t.firstConstant:], m.constantWords[t.firstConstant:]
	m.arrays[temporaries] = resize(m.arrays[temporaries], int(t.temporaries))
	m.words[temporaries] = resize(m.words[temporaries], int(t.temporaries))
	clear(m.words[temporaries])
}

func (m *machine[F]) execute(code []uint32) {
	f := m.Field
	for len(code) > 0 {
		switch code[0] & opMask {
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
			m.divide(code[1], m.at(code[2]), m.at(code[3]), m.at(code[4]))
			code = code[5:]
		case opFlush:
			m.flush()
			code = code[1:]
		case opHint:
			direct, end, out := m.direct[code[1]], 6+code[5], wireRange{code[3], code[4]}
			if direct == nil || !direct(m, code[6:end], out) {
				m.call(hintCall{shape: code[1], instruction: code[2], out: out, in: code[6:end]})
			}
			code = code[end:]
		case opWide:
			m.call(hintCall{shape: code[1], instruction: code[2], out: wireRange{code[3], code[4]}, wide: &m.wide[code[6]]})
			code = code[7:]
		case opLookup:
			m.lookUp(code[1], code[2], code[3:7])
			code = code[7:]
		case opWordSum:
			end := 3 + 2*code[2]
			if total, exact := m.sumWords(code[3:end]); exact {
				*m.word(code[1]) = wordOf(total)
			} else {
				m.sumMixed(m.at(code[1]), code[3:end])
			}
			code = code[end:]
		case opWordMul:
			m.mulWords(code[1], code[2], code[3], code[4])
			code = code[5:]
		case opGate:
			code = m.gates(code)
		case opDigits:
			m.joinDigits(code[1], wireRange{code[2], code[3]}, code[4])
			code = code[5:]
		case opPair:
			code = m.pairs(code)
		case opElements:
			m.fillElements(wireRange{code[1], code[2]})
			code = code[3:]
		case opWiden:
			m.element(code[1])
			code = code[2:]
		case opNarrow:
			*m.word(code[1]) = m.convert.narrow(m.at(code[1]), &m.term)
			code = code[2:]
		case opInverses:
			code = m.invertShifted(wireRange{code[1], code[2]}, m.at(code[3]), code[4:])
		default:
			panic("unknown operation")
		}
	}
}

var errLookup = errors.New("a lookup's index is beyond its table")

// lookUp takes opLookup's operands.
func (m *machine[F]) lookUp(z, query uint32, operands []uint32) {
	instruction, t, size, row := operands[0], &m.tables[operands[1]], operands[2], operands[3]
	index, fits := m.unsigned(query)
	if !fits || index >= uint64(size) {
		if m.setWire(z, 0); !m.isAfterFailure(instruction) {
			m.fail(instruction, m.Unsatisfied(int(row), errLookup, nil))
		}
		return
	}
	entry, _ := circuit.NextExpression(t.data[t.starts[index]:])
	if value, exact := m.evaluateWords(entry); exact {
		m.setWire(z, value)
	} else {
		m.Evaluate(&m.wires[z], &m.term, entry, m.wires)
	}
}
