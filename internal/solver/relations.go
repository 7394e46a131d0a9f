package solver

import (
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
)

const (
	// minTerms is the shortest expression that is worth shortening. Shorter ones are written as they are.
	minTerms = 6
	// maxTerms is the longest expression that is searched, since elimination is dense. A longer one may
	// still be written as a difference from the last.
	maxTerms = 1024
	// maxRecent is the number of earlier expressions that a relation can use. A hash's partial rounds
	// need about as many as its state has elements.
	maxRecent = 16
	// initialBudget is the field products that searching may cost, beyond one for each term seen. The
	// budget keeps compiling linear.
	initialBudget = 200_000
	// inversionCost is about that of an inversion, in products.
	inversionCost = 100
	// fewTermsLeft is the number of terms beside the weights at which a search ends, since another
	// weight could save next to nothing.
	fewTermsLeft = 2
	// constantDistance marks a constant in a shape. No two wires are this far apart.
	constantDistance = 1 << 31
)

// relations writes a long expression as a short combination of recent ones. gnark flattens a linear
// state that is never multiplied, as in a hash's partial rounds or a running sum, so that each
// expression repeats all the wires of the last. Expressions with the same oldest wire form a family.
//
// An expression's shape is its coefficients and the distances of its wires from the oldest. A circuit
// repeats its gadgets with shifted wires, so the algebra is done once for each sequence of shapes, and
// its exact result remembered.
type relations[F comparable] struct {
	writer   *writer[F]
	families map[familyKey]family // Within the task.
	members  []member
	known    map[string]relation // By the family's history and the next shape.
	key      []uint32
	budget   int
}

// familyKey keeps words apart from elements, since a sum on words needs words to add.
type familyKey struct {
	oldest uint32
	as     uint32 // A form.
}

type family struct {
	history uint32   // Identifies the shapes of all its members so far.
	last    int      // The index of its last member in members, counted from 1.
	latest  computed // Its last expression, which is a member only if it was searched.
}

// member is an expression that later ones of its family can be combined from.
type member struct {
	computed
	previous int // The index of the member before it, counted from 1.
}

// relation has no weights where the expression is best written as it is.
type relation struct {
	history  uint32
	weights  []uint32 // Of the family's members, latest first.
	rest     []uint32 // Pairs of a coefficient and a wire's distance from the oldest.
	constant []uint32 // A term, or nothing.
	// isOnWords is set where all those numbers are words, and so none is a fraction.
	isOnWords bool
}

func (r *relations[F]) init(w *writer[F]) {
	r.writer, r.families, r.known, r.budget = w, map[familyKey]family{}, map[string]relation{}, initialBudget
}

func (r *relations[F]) reset() {
	clear(r.families)
	r.members = r.members[:0]
}

func (r *relations[F]) write(e expression, as form) uint32 {
	first := slices.IndexFunc(e, func(t constraint.Term) bool { return !circuit.IsConstant(t) })
	if len(e) < minTerms || first < 0 {
		return r.writer.plain(e, as)
	}
	oldest := e[first].VID
	key := familyKey{oldest, uint32(as)}
	f := r.families[key]
	reference, ok := r.writer.asDifference(f.latest, e, as)
	if !ok && len(e) <= maxTerms {
		reference, ok = r.combine(&f, e, oldest, as)
	}
	if !ok {
		reference = r.writer.plain(e, as)
	}
	f.latest = computed{e, reference}
	r.families[key] = f
	return reference
}

// combine writes e as a combination of the family's members, and adds it to them. It fails once the
// budget is spent.
func (r *relations[F]) combine(f *family, e expression, oldest uint32, as form) (reference uint32, ok bool) {
	var recent [maxRecent]computed
	count := 0
	for at := f.last; at > 0 && count < maxRecent; at = r.members[at-1].previous {
		recent[count] = r.members[at-1].computed
		count++
	}

	found, ok := r.find(f.history, e, oldest, recent[:count])
	if !ok {
		return 0, false
	}
	if w := r.writer; len(found.weights) == 0 || as == asWord && !found.isOnWords {
		reference = w.plain(e, as)
	} else {
		for i, weight := range found.weights {
			w.term(weight, recent[i].reference)
		}
		for pair := range slices.Chunk(found.rest, 2) {
			w.term(pair[0], inWires|(oldest+pair[1]))
		}
		w.terms = append(w.terms, found.constant...)
		reference = w.sum(as)
	}
	r.members = append(r.members, member{computed{e, reference}, f.last})
	f.history, f.last = found.history, len(r.members)
	return reference, true
}

func (r *relations[F]) find(history uint32, e expression, oldest uint32, recent []computed) (relation, bool) {
	r.budget += len(e)
	r.key = append(r.key[:0], history)
	for _, t := range e {
		if circuit.IsConstant(t) {
			r.key = append(r.key, t.CID, constantDistance)
		} else {
			r.key = append(r.key, t.CID, t.VID-oldest)
		}
	}
	found, ok := r.known[string(curve.Bytes(r.key))]
	if !ok && r.budget > 0 {
		found, ok = r.eliminate(e, oldest, recent), true
		found.history = uint32(len(r.known) + 1)
		r.known[string(curve.Bytes(r.key))] = found
	}
	return found, ok
}

// eliminate cancels the oldest wires of e with one recent expression after another, and keeps the
// shortest form that it meets. A vector has a column for each wire, one for the constant, and one for
// each recent expression's weight, so that it stands for the same sum throughout.
func (r *relations[F]) eliminate(e expression, oldest uint32, recent []computed) (best relation) {
	if len(recent) == 0 {
		return best
	}
	f := r.writer.field
	wires := r.columns(e, recent)
	constant := len(wires)
	vector := func(e expression) []F {
		v := make([]F, constant+1+len(recent))
		for _, t := range e {
			at := constant
			if !circuit.IsConstant(t) {
				at, _ = slices.BinarySearch(wires, t.VID)
			}
			f.Add(&v[at], &v[at], &r.writer.coefficients[t.CID])
		}
		return v
	}

	var zero F
	var basis [][]F // Each sums to 0, and has a 1 in its first column that is not 0.
	pivot := func(v []F) int { return slices.IndexFunc(v[:constant], func(x F) bool { return x != zero }) }
	target, bestLength, bestVector := vector(e), len(e)-1, []F(nil)
	for i, earlier := range recent {
		v := vector(earlier.terms)
		f.Neg(&v[constant+1+i], &f.One)
		for _, b := range basis {
			r.subtract(v, b, v[pivot(b)])
		}
		at := pivot(v)
		if at < 0 {
			continue
		}
		unit := make([]F, len(v))
		r.subtract(unit, v, *f.Neg(new(F), f.Inverse(new(F), &v[at])))
		r.budget -= inversionCost
		basis = append(basis, unit)
		r.subtract(target, unit, target[at])

		length := i + 1
		for _, x := range target[:constant+1] {
			if x != zero {
				length++
			}
		}
		if length < bestLength {
			bestLength, bestVector = length, slices.Clone(target[:constant+2+i])
		}
		if bestLength <= i+1+fewTermsLeft {
			break
		}
	}
	if bestVector == nil {
		return best
	}
	best.isOnWords = true
	for at, x := range bestVector {
		best.isOnWords = best.isOnWords && r.writer.convert.narrow(&bestVector[at], &r.writer.scratch[1]) != noWord
		switch {
		case at > constant:
			best.weights = append(best.weights, r.writer.coefficient(x))
		case x != zero && at == constant:
			best.constant = []uint32{plusOne, r.writer.constant(x)}
		case x != zero:
			best.rest = append(best.rest, r.writer.coefficient(x), wires[at]-oldest)
		}
	}
	return best
}

// columns lists the wires of all the expressions, oldest first.
func (r *relations[F]) columns(e expression, recent []computed) (wires []uint32) {
	for _, c := range append([]computed{{terms: e}}, recent...) {
		for _, t := range c.terms {
			if !circuit.IsConstant(t) {
				wires = append(wires, t.VID)
			}
		}
	}
	r.budget -= 2 * len(wires)
	slices.Sort(wires)
	return slices.Compact(wires)
}

// subtract takes k·b from v.
func (r *relations[F]) subtract(v, b []F, k F) {
	var term F
	for i := range v {
		r.writer.field.Sub(&v[i], &v[i], r.writer.field.Mul(&term, &k, &b[i]))
	}
	r.budget -= len(v)
}
