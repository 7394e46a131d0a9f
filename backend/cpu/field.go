package cpu

import (
	"context"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// A core takes a range of at least 100 µs of work at a time, beside which claiming it costs nothing.
const (
	// grain is the number of elements in a range, where each takes a product.
	grain = 1 << 12
	// moveGrain is the number of elements in a range, where they are only moved.
	moveGrain = 1 << 16
	// pointGrain is the number of points in a range. Each takes many products.
	pointGrain = 256
)

type field[F comparable] struct {
	*curve.Field[F]
	memory memory[F]
}

func (f *field[F]) NewVector(n int) (ops.Vector[F], error) {
	return vector[F]{f.memory.allocate(n), &f.memory}, nil
}

func (f *field[F]) NewUploadBuffer(n int) ([]F, error) { return f.memory.allocate(n), nil }

// pointwise calls work on matching pieces of three vectors.
func pointwise[F comparable](u, v, w ops.Vector[F], work func(offset int, u, v, w []F)) error {
	if err := ops.HaveLength(u.Len(), v, w); err != nil {
		return err
	}
	parallel.Ranges(u.Len(), grain, func(begin, end int) {
		work(begin, elements(u)[begin:end], elements(v)[begin:end], elements(w)[begin:end])
	})
	return nil
}

func (f *field[F]) Mul(z, a, b ops.Vector[F]) error {
	return pointwise(z, a, b, func(_ int, z, a, b []F) { f.MulVectors(z, a, b) })
}

func (f *field[F]) Combine(z ops.Vector[F], x *F, a ops.Vector[F], y *F, b ops.Vector[F]) error {
	return pointwise(z, a, b, func(_ int, z, a, b []F) {
		var term, zero F
		for i := range z {
			f.Field.Mul(&term, y, &b[i])
			f.Add(&z[i], f.Field.Mul(&z[i], x, &a[i]), &term)
		}
		term = zero
	})
}

func (f *field[F]) CheckProduct(a, b, c ops.Vector[F]) (int, error) {
	var mutex sync.Mutex
	first := -1
	err := pointwise(a, b, c, func(offset int, a, b, c []F) {
		var product F
		for i := range a {
			if *f.Field.Mul(&product, &a[i], &b[i]) != c[i] {
				mutex.Lock()
				if first < 0 || offset+i < first {
					first = offset + i
				}
				mutex.Unlock()
				return
			}
		}
	})
	return first, err
}

func (f *field[F]) Degree(v ops.Vector[F]) (int, error) {
	var zero F
	values := elements(v)
	degree := len(values) - 1
	for degree >= 0 && values[degree] == zero {
		degree--
	}
	return degree, nil
}

func (f *field[F]) Powers(z ops.Vector[F], scale, x *F) error {
	logSize, err := ops.Log2(z.Len())
	if err != nil {
		return err
	}
	squares := make([]F, logSize+1)
	defer clear(squares)
	squares[0] = *x
	for i := range logSize {
		f.Field.Mul(&squares[i+1], &squares[i], &squares[i])
	}
	powers := elements(z)
	powers[0] = *scale
	for bit := range logSize {
		done := 1 << bit
		parallel.Ranges(done, grain, func(begin, end int) {
			for i := begin; i < end; i++ {
				f.Field.Mul(&powers[done+i], &powers[i], &squares[logSize-1-bit])
			}
		})
	}
	return nil
}

type matrix[F comparable] struct {
	*sparse.Matrix[F]
	field *curve.Field[F]
}

func (f *field[F]) NewMatrix(m *sparse.Matrix[F], _ ops.Placement) (ops.Matrix[F], error) {
	return matrix[F]{m, f.Field}, nil
}

func (m matrix[F]) Apply(_ context.Context, z, v ops.Vector[F], batch int) error {
	if err := ops.CheckApply(m.Rows(), m.Columns, z, v, batch); err != nil {
		return err
	}
	clear(elements(z))
	for i := range batch {
		sums, values := elements(ops.Members(z, batch, i, i+1)), elements(ops.Members(v, batch, i, i+1))
		parallel.Ranges(m.Rows(), grain, func(begin, end int) {
			var product, zero F
			for row := begin; row < end; row++ {
				m.evaluate(&sums[row], &product, row, values)
			}
			product = zero
		})
	}
	return nil
}

// evaluate adds a row's product with the values to sum.
func (m matrix[F]) evaluate(sum, scratch *F, row int, values []F) {
	f := m.field
	for _, t := range m.Row(row) {
		switch value := &values[t.Column]; t.Coefficient {
		case sparse.One:
			f.Add(sum, sum, value)
		case sparse.MinusOne:
			f.Sub(sum, sum, value)
		default:
			f.Add(sum, sum, f.Mul(scratch, &m.Coefficients[t.Coefficient], value))
		}
	}
}
