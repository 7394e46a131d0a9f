// Package sparse holds the matrices of a constraint system in compressed rows.
package sparse

import (
	"slices"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/parallel"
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
	// Column c is counted two places up, so that filling it in leaves its end at starts[c+1].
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

// InRange reports whether the rows lie in order within the terms, and every index within its array.
func (m *Matrix[F]) InRange() bool {
	if len(m.Starts) == 0 || !slices.IsSorted(m.Starts) || int(m.Starts[m.Rows()]) > len(m.Terms) {
		return false
	}
	var bad atomic.Bool
	parallel.Ranges(len(m.Terms), 1<<18, func(begin, end int) {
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

// BandBytes bounds the device memory of some adjacent rows, with their list of long ones and padding.
func BandBytes(rows, terms int) int { return 4*rows + 9*terms + 1024 }
