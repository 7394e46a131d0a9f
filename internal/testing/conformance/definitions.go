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

// add returns a row over the first wires. Some of its sides are empty, and so some denominators are 0.
func (r *definedRows[F]) add(unknown sparse.Side, readable int) sparse.Definition {
	d := sparse.Definition{Row: uint32(r.matrices[0].Rows()), Column: uint32(len(r.wires))}
	var values [3]F
	for side, m := range r.matrices {
		terms := fill(r.rng.IntN(5), func(int) sparse.Term {
			t := sparse.Term{Coefficient: uint32(r.rng.IntN(len(r.table))), Column: uint32(r.rng.IntN(readable))}
			values[side] = r.suite.add(values[side], r.mul(r.table[t.Coefficient], r.wires[t.Column]))
			return t
		})
		if sparse.Side(side) == unknown {
			terms = slices.Insert(terms, r.rng.IntN(len(terms)+1), sparse.Term{Coefficient: sparse.One, Column: d.Column})
		}
		m.Terms = append(m.Terms, terms...)
		m.Starts, m.Columns = append(m.Starts, uint32(len(m.Terms))), len(r.wires)+1
	}
	var z, zero F
	if unknown == sparse.InC {
		z = r.mul(values[0], values[1])
		r.host.Sub(&z, &z, &values[2])
	} else if denominator := values[1-unknown]; denominator != zero {
		z = r.mul(values[2], *r.host.Inverse(&z, &denominator))
		r.host.Sub(&z, &z, &values[unknown])
	}
	r.wires = append(r.wires, z)
	return d
}

func (s *suite[F]) definitions() {
	const inputs = 20
	r := definedRows[F]{suite: s, table: s.random(6), wires: s.random(inputs)}
	r.table[0], r.table[sparse.One], r.table[sparse.MinusOne] = s.integer(0), s.integer(1), s.integer(-1)
	for i := range r.matrices {
		r.matrices[i] = &sparse.Matrix[F]{Starts: []uint32{0}, Coefficients: r.table}
	}
	var batches []sparse.Batch
	for _, count := range s.sizes([]int{1, 0, 2, 131, 1030}, 300_000) {
		for _, side := range []sparse.Side{sparse.InB, sparse.InC, sparse.InA} {
			readable := len(r.wires)
			batches = append(batches, sparse.Batch{Side: side, Definitions: fill(count, func(int) sparse.Definition { return r.add(side, readable) })})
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
	for _, outside := range []sparse.Definition{{Row: uint32(r.matrices[0].Rows())}, {Column: uint32(len(r.wires))}} {
		_, err = s.field.NewDefinitions(loaded, []sparse.Batch{{Definitions: []sparse.Definition{outside}}})
		s.ErrorContains(err, "expected a definition within")
	}
}
