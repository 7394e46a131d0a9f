package solver

// This file has opPair, for circuits on bytes such as Keccak and SHA-2. Each of their blocks waits for the one before
// it, so one core runs millions of hints and sums in a row, each on two small words. Here those take no function call,
// and write only words. The elements are four times the memory, and are left to opElements: see elements.go.

// pairHint is a native hint on two inputs that opPair runs.
type pairHint uint8

const (
	noPairHint pairHint = iota
	xorPair
	andPair
	orPair
	partitionPair
)

// pairHint takes the number of a shape, which opPair must have room for.
func (p *program[F]) pairHint(shape uint32) pairHint {
	s := p.shapes[shape]
	if s.inputs != 2 || shape >= 1<<(32-opBits) {
		return noPairHint
	}
	switch name := p.hints[s.hint].name; {
	case name == xorHint && s.outputs == 1:
		return xorPair
	case name == andHint && s.outputs == 1:
		return andPair
	case name == orHint && s.outputs == 1:
		return orPair
	case name == partitionHint && s.outputs == 2:
		return partitionPair
	}
	return noPairHint
}

const (
	// pairLength is that of opPair, and pairSumLength that of opWordSum with two terms.
	pairLength, pairSumLength = 5, 7
	// pairValueBits bounds the values with which two terms with small coefficients stay below exactBound.
	pairValueBits = 36
)

// pairs runs opPair, and the sums of two words in between, and returns the code that follows.
func (m *machine[F]) pairs(code []uint32) []uint32 {
	for {
		code = runPairs(code, &m.words, m.pairHints)
		if len(code) == 0 || code[0]&opMask != opPair {
			return code
		}
		c := hintCall{shape: code[0] >> opBits, instruction: code[1], in: code[3:pairLength]}
		c.out = wireRange{code[2], m.shapes[c.shape].outputs}
		if direct := m.direct[c.shape]; direct == nil || !direct(m, c.in, c.out) {
			m.call(c)
		}
		code = code[pairLength:]
	}
}

// runPairs stops at an operation whose values are not small, or whose hint is not among those of the solve.
func runPairs(code []uint32, words *[4][]word, hints []pairHint) []uint32 {
	wires := words[inWires>>indexBits]
	value := func(reference uint32) uint64 { return uint64(words[reference>>indexBits][reference&indexMask].value()) }
	at := 0
	for at+pairSumLength <= len(code) {
		op := (*[pairSumLength]uint32)(code[at : at+pairSumLength])
		if op[0]&opMask != opPair {
			if op[0] != opWordSum || op[2] != 2 || max(op[3], op[5]) > 2*smallLimit {
				break
			}
			a, b := value(op[4]), value(op[6])
			if (a|b)>>pairValueBits != 0 {
				break
			}
			words[inTemporaries>>indexBits][op[1]&indexMask] = wordOf(smallCoefficient(op[3])*int64(a) + smallCoefficient(op[5])*int64(b))
			at += pairSumLength
			continue
		}
		hint, z, a, b := hints[op[0]>>opBits], op[2], value(op[3]), value(op[4])
		switch {
		case a|b >= digitBase || hint == noPairHint:
			return code[at:]
		case hint == xorPair:
			wires[z] = wordOf(int64(a ^ b))
		case hint == andPair:
			wires[z] = wordOf(int64(a & b))
		case hint == orPair:
			wires[z] = wordOf(int64(a | b))
		default:
			wires[z], wires[z+1] = wordOf(int64(b>>a)), wordOf(int64(b-b>>a<<a))
		}
		at += pairLength
	}
	return code[at:]
}
