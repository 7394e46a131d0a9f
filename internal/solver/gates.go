package solver

import (
	"math"

	"github.com/gnitro/gnitro/internal/circuit"
)

// This file has opGate. A gate is a row z = a·b - c in which each of a, b and c is a tiny constant plus tiny
// multiples of up to two wires, as in an XOR or a selection. Circuits on bits have millions, so a gate has a short
// code of fixed length, and stores no sum.

const (
	// gateWires is the number of terms of each side, besides its constant.
	gateWires = 2
	// gateLength counts opGate, z, the word with the three constants, and the terms.
	gateLength = 3 + 3*gateWires
	// maxGateDistance is what a term's upper 24 bits can hold.
	maxGateDistance = 1<<24 - 1
	// gateValueBits bounds the values with which no side can reach exactBound.
	gateValueBits = 52
)

// gateCode has each constant as a signed byte. A term has its coefficient as a signed byte, and above that the
// distance from its wire up to z.
type gateCode [gateLength]uint32

func (g *gateCode) constant(side int) int64 { return int64(int8(g[2] >> (8 * side))) }

func (g *gateCode) term(i int) (coefficient int64, wire uint32) {
	return int64(int8(g[3+i])), g[1] - g[3+i]>>8
}

// gate writes z = (a·b - c)/sign, where sign is 1 or -1. It writes nothing if that is no gate.
func (w *writer[F]) gate(z uint32, a, b, c expression, sign int64) (ok bool) {
	g, distance := gateCode{opGate, z}, uint32(0)
	for side, e := range [...]expression{a, b, c} {
		terms := g[3+side*gateWires:][:gateWires]
		for i, t := range e {
			k := w.degrees.coefficients[t.CID].value()
			if side != 1 {
				k *= sign
			}
			switch {
			case k < math.MinInt8 || k > math.MaxInt8:
				return false
			case circuit.IsConstant(t) && i == 0:
				g[2] |= uint32(uint8(k)) << (8 * side)
			case len(terms) == 0 || t.VID >= z || z-t.VID > maxGateDistance:
				return false
			default:
				distance = z - t.VID
				terms[0], terms = distance<<8|uint32(uint8(k)), terms[1:]
			}
		}
	}
	if distance == 0 {
		return false
	}
	for i := 3; i < gateLength; i++ {
		if g[i] == 0 { // An unused term is 0 times a wire that the gate reads anyway.
			g[i] = distance << 8
		}
	}
	w.write(g[:]...)
	return true
}

// gates runs opGate for as long as the code has that, and returns the code that follows.
func (m *machine[F]) gates(code []uint32) []uint32 {
	for ; len(code) >= gateLength && code[0] == opGate; code = code[gateLength:] {
		g := (*gateCode)(code)
		if value, exact := g.onWords(m.wireWords); exact {
			m.setWire(g[1], value)
		} else {
			m.gateInField(g)
		}
	}
	return code
}

func (g *gateCode) onWords(words []word) (z int64, exact bool) {
	var union int64 // Of the bits of the values, each with 2^gateValueBits added.
	term := func(i int) int64 {
		k, wire := g.term(i)
		value := words[wire].value()
		union |= value + 1<<gateValueBits
		return k * value
	}
	a, b, c := g.constant(0)+term(0)+term(1), g.constant(1)+term(2)+term(3), g.constant(2)+term(4)+term(5)
	return a*b - c, union>>(gateValueBits+1) == 0 && magnitude(a, b) < exactBound
}

func (m *machine[F]) gateInField(g *gateCode) {
	f, z := m.Field, &m.wires[g[1]]
	*z = *m.gateSide(g, 0)
	f.Mul(z, z, m.gateSide(g, 1))
	f.Sub(z, z, m.gateSide(g, 2))
}

// gateSide returns an element that stays valid until the next call.
func (m *machine[F]) gateSide(g *gateCode, side int) *F {
	j, first := g.term(side * gateWires)
	k, second := g.term(side*gateWires + 1)
	m.sum(&m.side, []uint32{uint32(g.constant(side) + smallLimit), inWires, uint32(j + smallLimit), first, uint32(k + smallLimit), second})
	return &m.side
}
