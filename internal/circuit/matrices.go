package circuit

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Matrices are A, B and C: wires w satisfy the system where A·w ∘ B·w = C·w. A circom key
// has no C, which is then nil.
type Matrices[F comparable] [3]*sparse.Matrix[F]

// Matrices builds the system's matrices. Every index in them is in range.
func (s *System[F]) Matrices() (Matrices[F], error) {
	var matrices Matrices[F]
	for i := range matrices {
		matrices[i] = &sparse.Matrix[F]{
			Columns: s.Wires, Starts: make([]uint32, s.Rows+1), Coefficients: s.Coefficients,
		}
	}
	if err := s.eachRow(func(_, row int, expressions [3]constraint.LinearExpression) error {
		for i, m := range matrices {
			m.Starts[row+1] = uint32(len(expressions[i]))
		}
		return nil
	}); err != nil {
		return matrices, err
	}
	for _, m := range matrices {
		var terms uint64
		for row, length := range m.Starts {
			if terms += uint64(length); terms > math.MaxUint32 {
				return matrices, fmt.Errorf("the circuit has over 2^32 terms in a matrix by constraint #%d", row)
			}
			m.Starts[row] = uint32(terms)
		}
		m.Terms = make([]sparse.Term, terms)
	}
	return matrices, s.eachRow(func(_, row int, expressions [3]constraint.LinearExpression) error {
		for i, m := range matrices {
			terms := m.Row(row)
			for j, t := range expressions[i] {
				terms[j] = sparse.Term{Coefficient: t.CID, Column: t.VID}
			}
		}
		return nil
	})
}

// rowsAtOnce is what one goroutine takes at a time: enough to hide its start.
const rowsAtOnce = 1 << 12

// Apply returns m·v, computed on the host.
func Apply[F comparable](f *curve.Field[F], m *sparse.Matrix[F], v []F) []F {
	product := make([]F, m.Rows())
	parallel.Ranges(len(product), rowsAtOnce, func(begin, end int) {
		var term F
		for row := begin; row < end; row++ {
			for _, t := range m.Row(row) {
				f.Add(&product[row], &product[row], f.Mul(&term, &m.Coefficients[t.Coefficient], &v[t.Column]))
			}
		}
	})
	return product
}

// Visitor is called with each constraint, and must not keep its expressions.
type Visitor func(instruction, row int, expressions [3]constraint.LinearExpression) error

func (s *System[F]) eachRow(visit Visitor) error {
	original, err := s.Original()
	if err != nil {
		return err
	}
	return EachRow(original.Core, visit)
}

// EachRow visits the constraints of a validated system from several goroutines.
func EachRow(core *constraint.System, visit Visitor) error {
	var failure atomic.Pointer[error]
	parallel.Ranges(len(core.Instructions), instructionGrain, func(begin, end int) {
		var r constraint.R1C
		for i, packed := range core.Instructions[begin:end] {
			if blueprint, ok := core.Blueprints[packed.BlueprintID].(constraint.BlueprintR1C); ok {
				blueprint.DecompressR1C(&r, packed.Unpack(core))
				if err := visit(begin+i, int(packed.ConstraintOffset), [3]constraint.LinearExpression{r.L, r.R, r.O}); err != nil {
					failure.Store(&err)
					return
				}
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// EmptyColumns marks the wires whose column of m is zero. Their points in a key are at infinity.
func (s *System[F]) EmptyColumns(m *sparse.Matrix[F]) []bool {
	used := make([]atomic.Bool, m.Columns)
	parallel.Ranges(m.Rows(), instructionGrain, func(begin, end int) {
		var zero F
		for row := begin; row < end; row++ {
			terms := m.Row(row)
			for i := range terms {
				if column := terms[i].Column; !used[column].Load() && s.entry(m, terms, i) != zero {
					used[column].Store(true)
				}
			}
		}
	})
	empty := make([]bool, m.Columns)
	for wire := range empty {
		empty[wire] = !used[wire].Load()
	}
	return empty
}

// entry adds up the terms of a row in term i's column. gnark sorts a row by column, so they adjoin.
func (s *System[F]) entry(m *sparse.Matrix[F], terms []sparse.Term, i int) F {
	first, end := i, i+1
	for first > 0 && terms[first-1].Column == terms[i].Column {
		first--
	}
	for end < len(terms) && terms[end].Column == terms[i].Column {
		end++
	}
	if end-first == 1 {
		return m.Coefficients[terms[i].Coefficient]
	}
	sum := new(F)
	for _, t := range terms[first:end] {
		s.Field.Add(sum, sum, &m.Coefficients[t.Coefficient])
	}
	return *sum
}
