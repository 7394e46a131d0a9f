package cuda

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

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
	return v, f.session.construct(ops.Urgent, func(q *queue) {
		v.data = q.allocate(n * f.Bytes())
		q.fill(v.data, 0, n*f.Bytes())
	})
}

func (f *field[F]) NewUploadBuffer(n int) ([]F, error) {
	memory, err := f.session.allocateHost(n * f.Bytes())
	return unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/f.Bytes()), err
}

func (v *vector[F]) Len() int { return v.length }

func (v *vector[F]) Slice(begin, end int) ops.Vector[F] {
	return &vector[F]{v.session, v.data.Add(begin * curve.SizeOf[F]()), end - begin}
}

func (v *vector[F]) Clear() error {
	return v.session.run(ops.Normal, func(q *queue) { q.fill(v.data, 0, v.length*curve.SizeOf[F]()) })
}

func (v *vector[F]) Free() error { return v.session.run(ops.Normal, func(q *queue) { q.free(v.data) }) }

// Upload waits only once for all the parts that are pinned.
func (v *vector[F]) Upload(parts ...[]F) error {
	if err := ops.HaveLength[F](ops.TotalLength(parts), v); err != nil {
		return err
	}
	return v.session.run(ops.Urgent, func(q *queue) {
		to := v.data
		for _, part := range parts {
			if data := curve.Bytes(part); !isPinned(data) {
				q.copyInParallel((*queue).upload, to, data)
			} else if q.err == nil {
				q.err = q.stream.Upload(to, data)
			}
			to = to.Add(len(part) * curve.SizeOf[F]())
		}
	})
}

func (v *vector[F]) Download(values []F) error {
	if err := ops.HaveLength[F](len(values), v); err != nil {
		return err
	}
	return v.session.run(ops.Normal, func(q *queue) { q.copyInParallel((*queue).download, v.data, curve.Bytes(values)) })
}
