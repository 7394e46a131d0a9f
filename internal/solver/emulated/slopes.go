package emulated

// A slopeFormula gives the slope of a line through points of a curve y² = x³ + a·x + b, where a is 0 unless it is an input.
// The field is passed by value so that it stays on the stack.
type slopeFormula func(f field, in []natural) (_ natural, ok bool)

// slope makes the hint for a formula with that number of inputs.
func slope(inputs int, formula slopeFormula) func(*Scratch) bool {
	return func(s *Scratch) bool {
		f, elements, ok := s.takeElements(inputs, 0, 1)
		if !ok {
			return false
		}
		result, ok := formula(f, elements)
		f.put(result)
		return ok
	}
}

// tangentRise is 3x².
func (f *field) tangentRise(x natural) natural { return f.mul(f.s.mul(x, x), three) }

var three = natural{3}

// sumY is the y of a sum of two points, from its x and the line through them: its slope, and one of the points.
// gnark's loops keep their running point in this form, and never compute its y in the circuit.
func (f *field) sumY(slope, x, pointX, pointY natural) natural {
	return f.sub(f.mul(slope, f.sub(pointX, x)), pointY)
}

// givenSlope takes the rise and the run.
func givenSlope(f field, in []natural) (natural, bool) { return f.divOr(in[0], in[1], nil) }

// tangent takes x and y.
func tangent(f field, in []natural) (natural, bool) {
	return f.divOr(f.tangentRise(in[0]), f.add(in[1], in[1]), nil)
}

// tangentWithA takes x, y and a.
func tangentWithA(f field, in []natural) (natural, bool) {
	return f.divOr(f.add(f.tangentRise(in[0]), in[2]), f.add(in[1], in[1]), nil)
}

// chordOrTangent takes two points. Where they have the same x it gives the tangent at the first.
func chordOrTangent(f field, in []natural) (natural, bool) {
	x1, y1, x2, y2 := in[0], in[1], in[2], in[3]
	if x1.compare(x2) != 0 {
		return f.div(f.sub(y2, y1), f.sub(x2, x1))
	}
	rise := f.tangentRise(x1)
	return f.divOr(rise, f.add(y1, y1), rise)
}

// brierJoye takes two points and a, and gives (x1² + x1·x2 + x2² + a)/(y1 + y2), which serves for chords and tangents alike.
func brierJoye(f field, in []natural) (natural, bool) {
	x1, y1, x2, y2, a := in[0], in[1], in[2], in[3], in[4]
	rise := f.add(f.add(f.mul(x1, f.add(x1, x2)), f.mul(x2, x2)), a)
	return f.divOr(rise, f.add(y1, y2), rise)
}

// tangentAtSum takes a point as sumY does.
func tangentAtSum(f field, in []natural) (natural, bool) {
	x, y := in[1], f.sumY(in[0], in[1], in[2], in[3])
	return f.divOr(f.tangentRise(x), f.add(y, y), nil)
}

// chordFromSum takes a point as sumY does, and then another point.
func chordFromSum(f field, in []natural) (natural, bool) {
	x, y := in[1], f.sumY(in[0], in[1], in[2], in[3])
	return f.div(f.sub(in[5], y), f.sub(in[4], x))
}

// chordFromDouble takes a point as sumY does, the slope of its tangent, the x of its double, and another point.
// It gives the chord from the double to that one.
func chordFromDouble(f field, in []natural) (natural, bool) {
	x, y := in[1], f.sumY(in[0], in[1], in[2], in[3])
	doubleX, doubleY := in[5], f.sumY(in[4], in[5], x, y)
	return f.divOr(f.sub(in[7], doubleY), f.sub(in[6], doubleX), nil)
}
