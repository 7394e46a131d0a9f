package cuda

import (
	"slices"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

type field[F comparable] struct {
	*curve.Field[F]
	session *session
}

func (f *field[F]) kernel(name string) kernelName { return kernelName{f.Name, name} }

// run gives field operations priority over MSMs. They are short, and the last MSM of a proof waits for them.
func (f *field[F]) run(work func(*queue)) error {
	return f.session.run(ops.Urgent, work)
}

// pointwise runs work once the vectors are known to be of one length.
func (f *field[F]) pointwise(u, v, w ops.Vector[F], work func(q *queue, n int)) error {
	if err := ops.HaveLength(u.Len(), v, w); err != nil {
		return err
	}
	return f.run(func(q *queue) { work(q, u.Len()) })
}

func (f *field[F]) Mul(z, a, b ops.Vector[F]) error {
	return f.pointwise(z, a, b, func(q *queue, n int) {
		launch(q, f.kernel("_mul"), n, struct {
			z, a, b driver.Pointer
			count   uint32
		}{address(z), address(a), address(b), uint32(n)})
	})
}

func (f *field[F]) Combine(z ops.Vector[F], x *F, a ops.Vector[F], y *F, b ops.Vector[F]) error {
	return f.pointwise(z, a, b, func(q *queue, n int) {
		launch(q, f.kernel("_combine"), n, struct {
			z, a, b, weights driver.Pointer
			count            uint32
		}{address(z), address(a), address(b), constants(q, []F{*x, *y}), uint32(n)})
	})
}

func (f *field[F]) CheckProduct(a, b, c ops.Vector[F]) (int, error) {
	result := make([]int32, 1)
	err := f.pointwise(a, b, c, func(q *queue, n int) {
		first := constants(q, []int32{-1})
		launch(q, f.kernel("_check"), n, struct {
			first, a, b, c driver.Pointer
			count          uint32
		}{first, address(a), address(b), address(c), uint32(n)})
		q.download(first, curve.Bytes(result))
	})
	return int(result[0]), err
}

func (f *field[F]) Degree(v ops.Vector[F]) (int, error) {
	zeros := []int32{int32(v.Len())}
	err := f.run(func(q *queue) {
		least := constants(q, slices.Clone(zeros))
		launch(q, f.kernel("_trailing_zeros"), v.Len(), struct {
			least, a driver.Pointer
			count    uint32
		}{least, address(v), uint32(v.Len())})
		q.download(least, curve.Bytes(zeros))
	})
	return v.Len() - 1 - int(zeros[0]), err
}

func (f *field[F]) Powers(z ops.Vector[F], scale, x *F) error {
	logSize, err := ops.Log2(z.Len())
	if err != nil {
		return err
	}
	return f.run(func(q *queue) { f.powers(q, address(z), logSize, scale, x, ops.BitReversed) })
}

// powers writes scale·xⁱ for i < 2^logSize.
func (f *field[F]) powers(q *queue, z driver.Pointer, logSize int, scale, x *F, order ops.Order) {
	factors := make([]F, 1+logSize)
	factors[logSize] = *x
	for k := logSize - 1; k > 0; k-- {
		f.Field.Mul(&factors[k], &factors[k+1], &factors[k+1])
	}
	if factors[0] = *scale; order == ops.Natural {
		slices.Reverse(factors[1:])
	}
	launch(q, f.kernel("_bit_products"), 1<<logSize, struct {
		z, factors driver.Pointer
		count      uint32
	}{z, constants(q, factors), 1 << logSize})
}
