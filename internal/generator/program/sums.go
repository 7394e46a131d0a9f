package program

import "github.com/gnitro/gnitro/internal/generator/field"

// term is coefficient·value. The coefficient is a constant.
type term struct{ coefficient, value Value }

// sum emits one instruction for a tree of sums and of products with constants.
func (l *lowering) sum(root *node) stepID {
	l.terms, l.pending = l.terms[:0], l.pending[:0]
	for l.split(One, root); len(l.pending) > 0; {
		next := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		if l.IsConstant(next.value) || l.uses[next.value] != inSum {
			l.terms = append(l.terms, next)
		} else {
			l.split(next.coefficient, l.node(next.value))
		}
	}
	if root.isWord() {
		return l.sumWords()
	}
	return l.sumElements()
}

// split notes the terms of coefficient·n.
func (l *lowering) split(coefficient Value, n *node) {
	switch n.kind {
	case field.Add:
		l.pending = append(l.pending, term{coefficient, n.x}, term{coefficient, n.y})
	case field.Sub:
		l.pending = append(l.pending, term{coefficient, n.x}, term{l.Apply(field.Neg, coefficient, Zero), n.y})
	default:
		l.pending = append(l.pending, term{l.Apply(field.Mul, coefficient, n.y), n.x})
	}
}

// sumWords may overflow on the way, which does no harm: the result is right modulo 2^64, and it fits.
func (l *lowering) sumWords() stepID {
	var buffer [16]stepID
	operands := buffer[:0]
	for _, t := range l.terms {
		operands = append(operands, l.as(asWord, t.coefficient), l.as(asWord, t.value))
	}
	return l.emit(wordSum, asWord, uint32(len(l.terms)), operands...)
}

// maxRepeats is the largest coefficient for which adding a term again is cheaper than a product.
const maxRepeats = 4

// sumElements emits a chain of instructions if there are too many terms for one.
func (l *lowering) sumElements() (id stepID) {
	for terms := l.terms; len(terms) > 0; {
		lists := &l.lists
		var counts uint32
		put := func(kind int, operands ...stepID) {
			lists[kind] = append(lists[kind], operands...)
			counts += 1 << (8 * kind)
		}
		if id != 0 {
			put(addedTerm, id)
		}
		n := min(len(terms), (maxTerms-1)/maxRepeats)
		for _, t := range terms[:n] {
			switch k := l.interval(t.coefficient); {
			case l.interval(t.value) == bit:
				put(conditionalTerm, l.as(asWord, t.value), l.as(asElement, t.coefficient))
			case k.isWord() && k.magnitude() <= maxRepeats:
				for range k.high {
					put(addedTerm, l.as(asElement, t.value))
				}
				for range -k.high {
					put(subtractedTerm, l.as(asElement, t.value))
				}
			default:
				put(scaledTerm, l.as(asElement, t.coefficient), l.as(asElement, t.value))
			}
		}
		id, terms = l.emit(elementSum, asElement, counts), terms[n:]
		for kind, list := range lists {
			l.operands, lists[kind] = append(l.operands, list...), list[:0]
		}
	}
	return id
}
