// Package sparse holds the matrices of a constraint system in compressed rows.
package sparse

import (
	"slices"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Positions in a coefficient table whose values are fixed, as in gnark. Back ends skip the product.
const (
	One      = 1
	MinusOne = 3
)

// Term is one entry of a row. Coefficient is a position in the matrix's table.
type Term struct{ Coefficient, Column uint32 }

// Matrix keeps row i in Terms[Starts[i]:Starts[i+1]]. A column may repeat in a row.
type Matrix[F comparable] struct {
	Columns      int
	Starts       []uint32
	Terms        []Term
	Coefficients []F
}

// Rows is the number of rows.
func (m *Matrix[F]) Rows() int { return len(m.Starts) - 1 }

// Row returns the terms of row i.
func (m *Matrix[F]) Row(i int) []Term { return m.Terms[m.Starts[i]:m.Starts[i+1]] }

// Transpose returns the transposed matrix, which shares the coefficient table.
func (m *Matrix[F]) Transpose() *Matrix[F] {
	// Column c is counted in starts[c+2]. After the prefix sums, starts[c+1] is where its terms begin,
	// and placing them moves that up to their end, which is where column c+1 begins.
	starts := make([]uint32, m.Columns+2)
	for _, t := range m.Terms {
		starts[t.Column+2]++
	}
	for c := range m.Columns {
		starts[c+2] += starts[c+1]
	}
	terms := make([]Term, len(m.Terms))
	for row := range m.Rows() {
		for _, t := range m.Row(row) {
			terms[starts[t.Column+1]] = Term{Coefficient: t.Coefficient, Column: uint32(row)}
			starts[t.Column+1]++
		}
	}
	return &Matrix[F]{Columns: m.Rows(), Starts: starts[:m.Columns+1], Terms: terms, Coefficients: m.Coefficients}
}

// Stack returns the matrix that has the rows of several, which share their columns and coefficients.
// Together they must have under 2^32 terms.
func Stack[F comparable](matrices ...*Matrix[F]) *Matrix[F] {
	stacked := &Matrix[F]{Columns: matrices[0].Columns, Starts: []uint32{0}, Coefficients: matrices[0].Coefficients}
	var terms [][]Term
	for _, m := range matrices {
		before := stacked.Starts[stacked.Rows()]
		for _, start := range m.Starts[1:] {
			stacked.Starts = append(stacked.Starts, before+start)
		}
		terms = append(terms, m.Terms)
	}
	stacked.Terms = parallel.Concat(terms...)
	return stacked
}

// termGrain is the number of terms that a core checks at a time: about 100 µs of work.
const termGrain = 1 << 18

// InRange reports whether the rows lie in order within the terms, and every index within its array.
func (m *Matrix[F]) InRange() bool {
	if len(m.Starts) == 0 || !slices.IsSorted(m.Starts) || int(m.Starts[m.Rows()]) > len(m.Terms) {
		return false
	}
	var bad atomic.Bool
	parallel.Ranges(len(m.Terms), termGrain, func(begin, end int) {
		for _, t := range m.Terms[begin:end] {
			if int(t.Column) >= m.Columns || int(t.Coefficient) >= len(m.Coefficients) {
				bad.Store(true)
			}
		}
	})
	return !bad.Load()
}

// LongestRow is the most terms that any row has.
func (m *Matrix[F]) LongestRow() (terms int) {
	for row := range m.Rows() {
		terms = max(terms, int(m.Starts[row+1]-m.Starts[row]))
	}
	return terms
}

const (
	// startBytes is the size of a row's start.
	startBytes = 4
	// termBytes is the size of a term, and one byte more, which covers the list of long rows.
	termBytes = 8 + 1
	// paddingBytes covers the last start, and the alignment of a band's three arrays.
	paddingBytes = 1024
)

// BandBytes bounds the device memory of some adjacent rows.
func BandBytes(rows, terms int) int { return startBytes*rows + termBytes*terms + paddingBytes }
