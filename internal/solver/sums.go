package solver

// This file chooses between the two operations for a writer's sums: opLinear and opWordSum.

// minScaledWords is the number of words with a coefficient beyond smallLimit from which adding them as words
// saves more products than the one that converts their sum.
const minScaledWords = 2

func (w *writer[F]) term(coefficient, value uint32) { w.terms = append(w.terms, coefficient, value) }

// isWord predicts whether a value has a word.
func (w *writer[F]) isWord(reference uint32) bool {
	index := reference & indexMask
	switch reference - index {
	case inWires:
		return w.degrees.ofWire[index].isWord()
	case inTemporaries:
		return w.temporaries[index].isWord
	}
	return w.coefficientWord(reference) != noWord
}

// coefficientWord takes the coefficient of a pair, which is small or a reference to a constant.
func (w *writer[F]) coefficientWord(k uint32) word {
	switch {
	case k <= 2*smallLimit:
		return wordOf(smallCoefficient(k))
	case k&^indexMask == inCoefficients:
		return w.degrees.coefficients[k&indexMask]
	}
	return w.constantWords[k&indexMask]
}

// widen makes sure that a value's element is valid.
func (w *writer[F]) widen(reference uint32) {
	if index := reference & indexMask; reference-index == inTemporaries && !w.temporaries[index].hasElement {
		w.write(opWiden, reference)
		w.temporaries[index].hasElement = true
	}
}

// sum writes the operation that adds up the terms, and returns its result.
func (w *writer[F]) sum(as form) uint32 {
	w.joinDigits()
	count, words, scaled := len(w.terms)/2, 0, 0
	for i := 0; i < len(w.terms); i += 2 {
		if k := w.terms[i]; w.isWord(w.terms[i+1]) && w.coefficientWord(k) != noWord {
			if words++; k > 2*smallLimit {
				scaled++
			}
		}
	}
	z := inTemporaries | uint32(len(w.temporaries))
	if as == asElement && scaled < minScaledWords {
		for i := 1; i < len(w.terms); i += 2 {
			w.widen(w.terms[i])
		}
		w.needElements()
		w.write(opLinear, z)
		w.writeTerms()
		w.temporaries = append(w.temporaries, temporary{hasElement: true})
		return z
	}
	w.write(opWordSum, z)
	w.writeTerms()
	if w.temporaries = append(w.temporaries, temporary{isWord: words == count}); as == asElement {
		w.widen(z)
	}
	return z
}

// writeTerms writes their count and their pairs.
func (w *writer[F]) writeTerms() {
	w.write(uint32(len(w.terms) / 2))
	w.write(w.terms...)
	w.terms = w.terms[:0]
}
