package cpu

import (
	"sync"
	"unsafe"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// memory lists a session's arrays, so that closing it can wipe the secrets in them.
type memory[F comparable] struct {
	mutex  sync.Mutex
	arrays map[*F][]F
}

func (m *memory[F]) allocate(n int) []F {
	array := make([]F, n)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.arrays == nil {
		m.arrays = map[*F][]F{}
	}
	m.arrays[unsafe.SliceData(array)] = array
	return array
}

func (m *memory[F]) free(array []F) error {
	clear(array)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.arrays, unsafe.SliceData(array))
	return nil
}

func (m *memory[F]) wipe() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, array := range m.arrays {
		clear(array)
	}
	m.arrays = nil
	return nil
}

type vector[F comparable] struct {
	values []F
	owner  *memory[F]
}

func elements[F comparable](v ops.Vector[F]) []F { return v.(vector[F]).values }

func (v vector[F]) Len() int { return len(v.values) }

func (v vector[F]) Upload(parts ...[]F) error {
	if err := ops.HaveLength[F](ops.TotalLength(parts), v); err != nil {
		return err
	}
	rest := v.values
	for _, part := range parts {
		parallel.Copy(rest, part)
		rest = rest[len(part):]
	}
	return nil
}

func (v vector[F]) Download(values []F) error {
	if err := ops.HaveLength[F](len(values), v); err != nil {
		return err
	}
	parallel.Copy(values, v.values)
	return nil
}

func (v vector[F]) Clear() error {
	clear(v.values)
	return nil
}

func (v vector[F]) Slice(begin, end int) ops.Vector[F] {
	return vector[F]{v.values[begin:end], v.owner}
}

func (v vector[F]) Free() error { return v.owner.free(v.values) }
