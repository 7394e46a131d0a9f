package cpu

import (
	"cmp"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/parallel"
	"github.com/gnitro/gnitro/internal/sparse"
)

// grain is the number of elements that a core takes at a time.
const grain = 1 << 12

type vector[F comparable] []F

func elements[F comparable](v ops.Vector[F]) []F { return v.(vector[F]) }

func (v vector[F]) Len() int { return len(v) }

func (v vector[F]) Upload(values []F) error { return v.move(v, values) }

func (v vector[F]) Download(values []F) error { return v.move(values, v) }

func (vector[F]) move(to, from vector[F]) error {
	if err := ops.HaveLength[F](len(to), from); err != nil {
		return err
	}
	copy(to, from)
	return nil
}

type field[F comparable] struct {
	*curve.Field[F]
	memory memory[F]
}

func (f *field[F]) NewVector(n int) (ops.Vector[F], error) {
	return vector[F](f.memory.allocate(n)), nil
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

type domain[F comparable] struct {
	size int
	fft  curve.FFT[F]
}

func (f *field[F]) NewDomain(n int) (ops.Domain[F], error) {
	if _, err := ops.Log2(n); err != nil {
		return nil, err
	}
	if _, err := f.Root(uint64(n)); err != nil {
		return nil, err
	}
	return domain[F]{n, f.NewFFT(uint64(n))}, nil
}

func (d domain[F]) Evaluate(v ops.Vector[F], on ops.Points) error {
	return d.transform(d.fft.Evaluate, v, on)
}

func (d domain[F]) Interpolate(v ops.Vector[F], on ops.Points) error {
	return d.transform(d.fft.Interpolate, v, on)
}

func (d domain[F]) Extend(v ops.Vector[F]) error {
	return cmp.Or(d.Interpolate(v, ops.OnRoots), d.Evaluate(v, ops.OnCoset))
}

func (d domain[F]) transform(fft func([]F, bool), v ops.Vector[F], on ops.Points) error {
	if err := ops.HaveLength(d.size, v); err != nil {
		return err
	}
	fft(elements(v), on == ops.OnCoset)
	return nil
}

type matrix[F comparable] struct {
	*sparse.Matrix[F]
	field *curve.Field[F]
}

func (f *field[F]) NewMatrix(m *sparse.Matrix[F]) (ops.Matrix[F], error) {
	return matrix[F]{m, f.Field}, nil
}

func (m matrix[F]) Apply(z, v ops.Vector[F]) error {
	if err := cmp.Or(ops.Holds(z, m.Rows()), ops.Holds(v, m.Columns)); err != nil {
		return err
	}
	f, sums, values := m.field, elements(z), elements(v)
	clear(sums)
	parallel.Ranges(m.Rows(), grain, func(begin, end int) {
		var product, zero F
		for row := begin; row < end; row++ {
			sum := &sums[row]
			for _, t := range m.Row(row) {
				switch value := &values[t.Column]; t.Coefficient {
				case sparse.One:
					f.Add(sum, sum, value)
				case sparse.MinusOne:
					f.Sub(sum, sum, value)
				default:
					f.Add(sum, sum, f.Mul(&product, &m.Coefficients[t.Coefficient], value))
				}
			}
		}
		product = zero
	})
	return nil
}
