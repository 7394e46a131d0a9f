package cuda

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

type field[F comparable] struct {
	*curve.Field[F]
	session *session
}

func (f *field[F]) kernel(name string) kernelName { return kernelName{f.Name, name} }

// run puts field operations ahead of MSMs. They are short, and the last MSM of a proof waits for them.
func (f *field[F]) run(work func(*queue)) error {
	return f.session.run(ops.Urgent, work)
}

type vector[F comparable] struct {
	session *session
	data    driver.Pointer
	length  int
}

func address[F comparable](v ops.Vector[F]) driver.Pointer { return v.(*vector[F]).data }

func (f *field[F]) NewVector(n int) (ops.Vector[F], error) {
	if n > math.MaxInt32 {
		return nil, fmt.Errorf("a vector of %d elements is beyond the kernels' 32-bit indices", n)
	}
	v := &vector[F]{session: f.session, length: n}
	return v, f.run(func(q *queue) {
		v.data = q.allocate(n * f.Bytes())
		q.fill(v.data, 0, n*f.Bytes())
	})
}

func (f *field[F]) NewUploadBuffer(n int) ([]F, error) {
	pinned, err := f.session.pin(n * f.Bytes())
	return unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(pinned))), len(pinned)/f.Bytes()), err
}

func (v *vector[F]) Len() int { return v.length }

func (v *vector[F]) Upload(values []F) error {
	if len(values) != v.length || !v.session.isPinned(curve.Bytes(values)) {
		return v.move((*queue).upload, values)
	}
	return v.session.run(ops.Urgent, func(q *queue) { q.err = q.stream.Upload(v.data, curve.Bytes(values)) })
}

func (v *vector[F]) Download(values []F) error { return v.move((*queue).download, values) }

func (v *vector[F]) move(direction func(*queue, driver.Pointer, []byte), values []F) error {
	if err := ops.HaveLength[F](len(values), v); err != nil {
		return err
	}
	return v.session.run(ops.Normal, func(q *queue) { q.spread(direction, v.data, curve.Bytes(values)) })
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

func (f *field[F]) Powers(z ops.Vector[F], scale, x *F) error {
	logSize, err := ops.Log2(z.Len())
	if err != nil {
		return err
	}
	return f.run(func(q *queue) { f.powers(q, address(z), logSize, scale, x) })
}

// powers writes scale·xⁱ for i < 2^logSize in bit-reversed order.
func (f *field[F]) powers(q *queue, z driver.Pointer, logSize int, scale, x *F) {
	factors := make([]F, 1+logSize)
	factors[logSize] = *x
	for k := logSize - 1; k > 0; k-- {
		f.Field.Mul(&factors[k], &factors[k+1], &factors[k+1])
	}
	factors[0] = *scale
	launch(q, f.kernel("_bit_products"), 1<<logSize, struct {
		z, factors driver.Pointer
		count      uint32
	}{z, constants(q, factors), 1 << logSize})
}
