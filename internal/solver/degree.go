package solver

import (
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
)

// degree predicts whether a wire fits a word: it is the number of factors of unknown size that the wire
// is a product of. A prediction only chooses the operation. Each operation on words checks its operands
// and its result, and computes in the field where they do not fit, so no value depends on one.
type degree uint8

const (
	// digit is a bit, a byte, a count, or a polynomial of such with small coefficients.
	digit degree = 0
	// unknown is an input, or the output of a hint that may return anything.
	unknown degree = 1
	// maxWordDegree admits a product of two elements of a small field. Beyond that, values are nearly
	// always full width, and trying words first would only cost time.
	maxWordDegree degree = 2
	// wide is every value that is not expected to fit.
	wide degree = maxWordDegree + 1
	// inverseOrZero is the output of InvZeroHint. A row that multiplies by it tests for zero, and so gives a bit.
	inverseOrZero degree = wide + 1
)

func (d degree) isWord() bool { return d <= maxWordDegree }

// degrees has those of a system's wires.
type degrees struct {
	ofWire       []degree
	coefficients []word
}

func (d *degrees) ofTerm(t constraint.Term) degree {
	switch {
	case d.coefficients[t.CID] == noWord:
		return wide
	case t.IsConstant():
		return digit
	}
	return d.ofWire[t.VID]
}

func (d *degrees) of(e expression) (highest degree) {
	for _, t := range e {
		if highest = max(highest, d.ofTerm(t)); !highest.isWord() {
			break
		}
	}
	return highest
}

// ofProduct is that of a row's unknown wire, which is in O and has the degree digit so far.
func (d *degrees) ofProduct(row [3]expression) degree {
	l, r := d.of(row[0]), d.of(row[1])
	if l == inverseOrZero || r == inverseOrZero {
		return digit
	}
	return min(max(l+r, d.of(row[2])), wide)
}

// noteBoolean recognises a row that only checks, of the form b·(1 - b) = 0.
func (d *degrees) noteBoolean(row [3]expression) {
	single, pair := row[0], row[1]
	if len(single) > len(pair) {
		single, pair = pair, single
	}
	if len(single) != 1 || len(pair) != 2 || len(row[2]) > 1 || len(row[2]) == 1 && row[2][0].CID != constraint.CoeffIdZero {
		return
	}
	if circuit.IsConstant(pair[0]) && !circuit.IsConstant(single[0]) && pair[1].VID == single[0].VID {
		d.ofWire[single[0].VID] = digit
	}
}
