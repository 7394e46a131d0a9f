package program

import (
	"sync"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
)

// machine is one worker's view of a run.
type machine struct {
	*run
	field        *field.Field
	wires, spare []field.Element
	words        []int64
	small        *smallElements

	interpreter *bytecode.Interpreter
	returned    []field.Element // By the last call. Nil if that did not run to its end.
	rank        uint32          // Of the last call.

	inverses []pendingInverse
}

// smallElements has the Montgomery forms of the words from -smallOffset on. Most wires are bits or bytes.
type smallElements [512]field.Element

const smallOffset = 256

var smallElementsOf = map[*field.Field]func() *smallElements{
	field.BN254: newSmallElements(field.BN254), field.BLS12381: newSmallElements(field.BLS12381),
}

func newSmallElements(f *field.Field) func() *smallElements {
	return sync.OnceValue(func() *smallElements {
		var table smallElements
		for i := range table {
			table[i] = f.FromInt(int64(i - smallOffset))
			f.ToMontgomery(&table[i], &table[i])
		}
		return &table
	})
}

func (m *machine) wide(slot uint32) *field.Element {
	if uint(slot) < uint(len(m.wires)) {
		return &m.wires[slot]
	}
	return &m.spare[int(slot)-len(m.wires)]
}

// execute runs one task's code.
func (m *machine) execute(code []uint32) {
	words := m.words
	for len(code) > 1 {
		// a is the immediate, or else the first operand.
		to, a := code[0]>>opcodeBits, code[1]
		switch opcode(code[0] % (1 << opcodeBits)) {
		case wordSum:
			var sum int64
			for code = code[2:]; a > 0; a-- {
				sum += words[code[1]] * words[code[0]]
				code = code[2:]
			}
			words[to] = sum
		case wordGate:
			words[to] = int64(a >> ((words[code[4]]<<2 | words[code[3]]<<1 | words[code[2]]) & 7) & 1)
			code = code[5:]
		case wordField:
			offset, width := offsetAndWidth(a)
			words[to] = words[code[2]] >> (offset % 64) & (1<<(width%64) - 1)
			code = code[3:]
		case integerField:
			offset, width := offsetAndWidth(a)
			words[to] = int64(m.wide(code[2]).Window(offset) & (1<<(width%64) - 1))
			code = code[3:]
		case wordOperator:
			words[to], _ = applyWords(field.Op(a), words[code[2]], words[code[3]])
			code = code[4:]
		case wordProduct:
			words[to] = words[a] * words[code[2]]
			code = code[3:]
		case wordSelect:
			words[to] = words[code[3-words[a]&1]]
			code = code[4:]
		case wordToElement:
			if i := uint64(words[a] + smallOffset); i < uint64(len(m.small)) {
				*m.wide(to) = m.small[i]
			} else {
				x := m.field.FromInt(words[a])
				m.field.ToMontgomery(m.wide(to), &x)
			}
			code = code[2:]
		case elementProduct:
			// Bits that come from the inputs are elements, since nothing says that they are bits.
			if x, y := m.wide(a), m.wide(code[2]); min(x[0], y[0]) == 0 && (x.IsZero() || y.IsZero()) {
				*m.wide(to) = field.Element{}
			} else {
				m.field.Mul(m.wide(to), x, y)
			}
			code = code[3:]
		case elementSum:
			code = m.sum(m.wide(to), a, code[2:])
		case wideSelect:
			*m.wide(to) = *m.wide(code[3-words[a]&1])
			code = code[4:]
		case check:
			if words[code[2]] == 0 {
				m.fail(a, m.program.failures[to])
			}
			code = code[3:]
		default:
			code = m.executeRare(code)
		}
	}
	m.invertAll()
}

// executeRare runs one instruction, and returns the code after it.
func (m *machine) executeRare(code []uint32) []uint32 {
	to, a := code[0]>>opcodeBits, code[1]
	switch opcode(code[0] % (1 << opcodeBits)) {
	case wideEqual:
		if m.words[to] = int64(a); m.wide(code[2]).Equal(m.wide(code[3])) {
			m.words[to] ^= 1
		}
		return code[4:]
	case wideField:
		offset, width := offsetAndWidth(a)
		m.wide(code[2]).Extract(m.wide(to), offset, width)
		return code[3:]
	case wideOperator:
		m.field.Apply(field.Op(a), m.wide(to), m.wide(code[2]), m.wide(code[3]))
		return code[4:]
	case call:
		m.call(m.program.calls[to], code[2:][:a])
		return code[2:][a:]
	case result:
		m.takeResult(m.wide(to), a)
		return code[3:]
	case elementInverse:
		m.invertLater(m.wide(to), m.wide(a))
	case wideCopy:
		*m.wide(to) = *m.wide(a)
	case wordToInteger:
		*m.wide(to) = m.field.FromInt(m.words[a])
	case elementToInteger:
		m.field.FromMontgomery(m.wide(to), m.wide(a))
	case integerToElement:
		m.field.ToMontgomery(m.wide(to), m.wide(a))
	default:
		panic("an unknown instruction")
	}
	return code[2:]
}

// sum runs an elementSum, and returns the code after its terms.
func (m *machine) sum(z *field.Element, counts uint32, code []uint32) []uint32 {
	f := m.field
	var sum, product field.Element
	for i := range uint8(counts >> (8 * scaledTerm)) {
		if i == 0 {
			f.Mul(&sum, m.wide(code[0]), m.wide(code[1]))
		} else {
			f.Mul(&product, m.wide(code[0]), m.wide(code[1]))
			f.Add(&sum, &sum, &product)
		}
		code = code[2:]
	}
	for range uint8(counts >> (8 * addedTerm)) {
		f.Add(&sum, &sum, m.wide(code[0]))
		code = code[1:]
	}
	for range uint8(counts >> (8 * subtractedTerm)) {
		f.Sub(&sum, &sum, m.wide(code[0]))
		code = code[1:]
	}
	for range uint8(counts >> (8 * conditionalTerm)) {
		k, set := m.wide(code[1]), -uint64(m.words[code[0]])
		product[0], product[1], product[2], product[3] = k[0]&set, k[1]&set, k[2]&set, k[3]&set
		f.Add(&sum, &sum, &product)
		code = code[2:]
	}
	z[0], z[1], z[2], z[3] = sum[0], sum[1], sum[2], sum[3]
	return code
}

// pendingInverse is z = 1/x. Until then z holds the product of the x before it.
type pendingInverse struct{ z, x *field.Element }

func (m *machine) invertLater(z, x *field.Element) {
	if *z = (field.Element{}); !x.IsZero() {
		m.inverses = append(m.inverses, pendingInverse{z, x})
	}
}

// invertAll is Montgomery's trick.
func (m *machine) invertAll() {
	if len(m.inverses) == 0 {
		return
	}
	product := m.field.One
	for _, next := range m.inverses {
		*next.z = product
		m.field.Mul(&product, &product, next.x)
	}
	m.field.Inverse(&product, &product)
	for i := len(m.inverses) - 1; i >= 0; i-- {
		next := m.inverses[i]
		m.field.Mul(next.z, next.z, &product)
		m.field.Mul(&product, &product, next.x)
	}
	m.inverses = m.inverses[:0]
}

// call takes the bit that enables it, and then its frame.
func (m *machine) call(site callSite, operands []uint32) {
	m.returned, m.rank = nil, site.Rank
	isMoot := func() bool { return m.isMoot(site.Rank) }
	if m.words[operands[0]] == 0 || isMoot() {
		return
	}
	if m.interpreter == nil {
		m.interpreter = bytecode.NewInterpreter(m.field, &m.program.image)
	}
	frame := m.interpreter.Arguments(len(operands) - 1)
	for i, slot := range operands[1:] {
		frame[i] = *m.wide(slot)
	}
	returned, err := m.interpreter.Call(int(site.Entry), int(site.Results), isMoot)
	if err != nil {
		m.fail(site.Rank, Failure{Message: err.Error()})
		return
	}
	m.returned = returned
}

func (m *machine) takeResult(z *field.Element, position uint32) {
	if *z = (field.Element{}); m.returned == nil {
		return
	}
	if x := &m.returned[position]; bytecode.IsUndefined(x) {
		m.fail(m.rank, Failure{Message: bytecode.ErrUndefined.Error()})
	} else {
		*z = *x
	}
}
