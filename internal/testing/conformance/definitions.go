package conformance

import (
	"slices"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// definedRows grows three matrices by rows that each define one more wire.
type definedRows[F comparable] struct {
	*suite[F]
	table    []F
	matrices [3]*sparse.Matrix[F]
	wires    []F
}

// terms returns up to four over the first wires, and their value.
func (r *definedRows[F]) terms(readable int) (terms []sparse.Term, value F) {
	terms = fill(r.rng.IntN(5), func(int) sparse.Term {
		t := sparse.Term{Coefficient: uint32(r.rng.IntN(len(r.table))), Column: uint32(r.rng.IntN(readable))}
		value = r.suite.add(value, r.mul(r.table[t.Coefficient], r.wires[t.Column]))
		return t
	})
	return terms, value
}

// with puts a wire among the terms, with the coefficient 1.
func (r *definedRows[F]) with(terms []sparse.Term, wire int) []sparse.Term {
	return slices.Insert(terms, r.rng.IntN(len(terms)+1), sparse.Term{Coefficient: sparse.One, Column: uint32(wire)})
}

// define adds a row, and the wire that it defines.
func (r *definedRows[F]) define(row [3][]sparse.Term, value F) sparse.Definition {
	d := sparse.Definition{Row: uint32(r.matrices[0].Rows()), Column: uint32(len(r.wires))}
	r.wires = append(r.wires, value)
	for side, m := range r.matrices {
		m.Terms = append(m.Terms, row[side]...)
		m.Starts, m.Columns = append(m.Starts, uint32(len(m.Terms))), len(r.wires)
	}
	return d
}

// addSum returns a running sum over the first wires, of which wire 0 is 1.
func (r *definedRows[F]) addSum(summed sparse.Side, continues bool, readable int) sparse.Definition {
	terms, value := r.terms(readable)
	var flag uint32
	if last := len(r.wires) - 1; continues {
		terms, value, flag = r.with(terms, last), r.suite.add(value, r.wires[last]), sparse.Continues
	}
	row := [3][]sparse.Term{r.with(nil, 0), r.with(nil, 0), r.with(nil, len(r.wires))}
	row[summed] = terms
	d := r.define(row, value)
	d.Row |= flag
	return d
}

// add returns a row over the first wires. Some of its sides are empty, and so some denominators are 0.
func (r *definedRows[F]) add(unknown sparse.Side, readable int) sparse.Definition {
	var row [3][]sparse.Term
	var values [3]F
	for side := range row {
		row[side], values[side] = r.terms(readable)
	}
	row[unknown] = r.with(row[unknown], len(r.wires))
	var z, zero F
	if unknown == sparse.InC {
		z = r.mul(values[0], values[1])
		r.host.Sub(&z, &z, &values[2])
	} else if denominator := values[1-unknown]; denominator != zero {
		z = r.mul(values[2], *r.host.Inverse(&z, &denominator))
		r.host.Sub(&z, &z, &values[unknown])
	}
	return r.define(row, z)
}

func (s *suite[F]) definitions() {
	const inputs = 20
	r := definedRows[F]{suite: s, table: s.random(6), wires: s.random(inputs)}
	r.table[0], r.table[sparse.One], r.table[sparse.MinusOne] = s.integer(0), s.integer(1), s.integer(-1)
	r.wires[0] = s.integer(1)
	for i := range r.matrices {
		r.matrices[i] = &sparse.Matrix[F]{Starts: []uint32{0}, Coefficients: r.table}
	}
	var batches []sparse.Batch
	for _, count := range s.sizes([]int{1, 0, 2, 131, 1030}, 300_000) {
		for _, side := range []sparse.Side{sparse.InB, sparse.InC, sparse.InA} {
			readable := len(r.wires)
			batches = append(batches, sparse.Batch{Side: side, Definitions: fill(count, func(int) sparse.Definition { return r.add(side, readable) })})
		}
		for summed, usualLength := range []int{3, 400} {
			side, readable := sparse.Side(summed), len(r.wires)
			sums := fill(count, func(i int) sparse.Definition { return r.addSum(side, i > 0 && r.rng.IntN(usualLength) > 0, readable) })
			batches = append(batches, sparse.Batch{Side: sparse.SumsOfA + side, Definitions: sums})
		}
	}
	var loaded [3]ops.Matrix[F]
	for i, m := range r.matrices {
		var err error
		loaded[i], err = s.field.NewMatrix(m, ops.Resident)
		s.NoError(err)
	}
	definitions, err := s.field.NewDefinitions(loaded, batches)
	s.NoError(err)
	v := s.upload(append(r.wires[:inputs:inputs], s.random(len(r.wires)-inputs)...))
	s.NoError(definitions.Solve(s.t.Context(), v))
	s.expect(r.wires, v, "defined wires")

	s.ErrorContains(definitions.Solve(s.t.Context(), v.Slice(0, inputs)), "expected a vector of at least")
	for _, outside := range []sparse.Definition{{Row: uint32(r.matrices[0].Rows())}, {Column: uint32(len(r.wires))}, {Row: sparse.Continues}} {
		for _, side := range []sparse.Side{sparse.InA, sparse.SumsOfB} {
			_, err = s.field.NewDefinitions(loaded, []sparse.Batch{{Side: side, Definitions: []sparse.Definition{outside}}})
			s.ErrorContains(err, "expected a definition within")
		}
	}
}
