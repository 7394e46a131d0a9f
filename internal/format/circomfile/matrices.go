package circomfile

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Matrices sorts the key's entries into A and B, with each row at its Place. A key has no C.
func Matrices[F comparable](k *Key, f *curve.Field[F]) (m circuit.Matrices[F], err error) {
	domain, err := snarkjs.NewDomain(f, k.Domain)
	if err != nil {
		return m, err
	}
	// A row is counted two places up, so that filling it in leaves its end one place up.
	starts := [2][]uint32{make([]uint32, k.Domain+2), make([]uint32, k.Domain+2)}
	workers := runtime.GOMAXPROCS(0)
	if err := k.eachRun(workers, func(_ int, r run) error {
		atomic.AddUint32(&starts[r.matrix][domain.Place(r.row)+2], uint32(len(r.entries)/entryBytes))
		return nil
	}); err != nil {
		return m, err
	}
	for i, s := range starts {
		for row := range k.Domain {
			s[row+2] += s[row+1]
		}
		m[i] = &sparse.Matrix[F]{Columns: k.Circuit.Wires, Starts: s[:k.Domain+1], Terms: make([]sparse.Term, s[k.Domain+1])}
	}

	table, size := newCoefficients(f, workers, newNumbers(f).twiceMontgomery), entryBytes
	err = k.eachRun(workers, func(worker int, r run) error {
		count := uint32(len(r.entries) / size)
		terms := m[r.matrix].Terms[atomic.AddUint32(&starts[r.matrix][domain.Place(r.row)+1], count)-count:][:count]
		for i := range terms {
			entry := r.entries[i*size:][:size]
			wire := binary.LittleEndian.Uint32(entry[8:])
			if int(wire) >= k.Circuit.Wires {
				return fmt.Errorf("row %d of its matrices has wire %d, and there are %d wires", r.row, wire, k.Circuit.Wires)
			}
			coefficient, reduced := table.number(worker, [scalarBytes]byte(entry[12:]))
			if !reduced {
				return fmt.Errorf("row %d of its matrices has a coefficient that is not below the modulus", r.row)
			}
			terms[i] = sparse.Term{Coefficient: coefficient, Column: wire}
		}
		return nil
	})
	m[0].Coefficients, m[1].Coefficients = table.values, table.values
	return m, err
}

// run is adjacent entries of one row. The format allows any order, and snarkjs keeps rows together.
type run struct {
	matrix, row int
	entries     []byte
}

func (k *Key) eachRun(workers int, visit func(worker int, r run) error) error {
	var failure atomic.Pointer[error]
	size := entryBytes
	parallel.Among(workers, len(k.entries)/size, 1<<16, func(worker, begin, end int) {
		for rest := k.entries[begin*size : end*size]; len(rest) > 0 && failure.Load() == nil; {
			place, length := binary.LittleEndian.Uint64(rest), size
			for length < len(rest) && binary.LittleEndian.Uint64(rest[length:]) == place {
				length += size
			}
			r := run{int(uint32(place)), int(place >> 32), rest[:length]}
			var err error
			switch {
			case r.matrix > 1:
				err = fmt.Errorf("an entry is for matrix %d, and a key has matrices 0 and 1", r.matrix)
			case r.row >= k.Domain:
				err = fmt.Errorf("its matrices have row %d, and its domain has %d points", r.row, k.Domain)
			default:
				err = visit(worker, r)
			}
			if rest = rest[length:]; err != nil {
				kept := err
				failure.CompareAndSwap(nil, &kept)
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// scalarBytes holds on both curves.
const scalarBytes = 32

// coefficients numbers the distinct values, of which a circuit has far fewer than entries.
type coefficients[F comparable] struct {
	decode func(z *F, stored []byte) (reduced bool)
	seen   []map[[scalarBytes]byte]uint32 // By each worker, which so takes the lock once a value.

	mutex  sync.Mutex
	places map[F]uint32
	values []F
}

func newCoefficients[F comparable](f *curve.Field[F], workers int, decode func(*F, []byte) bool) *coefficients[F] {
	var zero F
	c := &coefficients[F]{
		decode: decode, places: map[F]uint32{},
		values: []F{zero, f.One, *f.SetUint64(new(F), 2), *f.Neg(new(F), &f.One)},
	}
	for i, value := range c.values {
		c.places[value] = uint32(i)
	}
	for range workers {
		c.seen = append(c.seen, map[[scalarBytes]byte]uint32{})
	}
	return c
}

func (c *coefficients[F]) number(worker int, stored [scalarBytes]byte) (place uint32, reduced bool) {
	if place, known := c.seen[worker][stored]; known {
		return place, true
	}
	value := new(F)
	if !c.decode(value, stored[:]) {
		return 0, false
	}
	c.mutex.Lock()
	place, known := c.places[*value]
	if !known {
		place = uint32(len(c.values))
		c.places[*value], c.values = place, append(c.values, *value)
	}
	c.mutex.Unlock()
	c.seen[worker][stored] = place
	return place, true
}
