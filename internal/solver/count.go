package solver

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

const (
	// countGrain is the number of inputs that a core counts at a time, which it keeps in its cache.
	countGrain = 16 * stride
	// goldenRatio is 2^64 over that number: the usual multiplier for a hash.
	goldenRatio = 0x9e3779b97f4a7c15
)

// countScratch is a hash table of a lookup argument's rows, and each core's tally.
type countScratch[F comparable] struct {
	width   int
	rows    []F
	slots   []uint32 // A row's number from 1, or 0 where free.
	tallies []tally[F]
}

type tally[F comparable] struct {
	counts  []uint32
	queries []F
}

// count is logderivarg.countHint: how often each row of a table is among the queries. Its inputs
// are the table's length, a row's width, the table, and the queries. It returns false where gnark's fails.
func (m *machine[F]) count(in wideInput[F], outputs []F) bool {
	s, n := &m.hints.count, &m.hints.native
	if in.len() <= 2 {
		return false
	}
	s.rows = resize(s.rows, 2)
	in.read(s.rows, 0, &m.term)
	length, okLength := n.size(&s.rows[0])
	width, okWidth := n.size(&s.rows[1])
	if !okLength || !okWidth || length != len(outputs) || width == 0 || (in.len()-2)%width != 0 || (in.len()-2)/width <= length {
		return false
	}
	s.width, s.rows = width, resize(s.rows, length*width)
	in.readAll(s.rows, 2)
	s.slots = resize(s.slots, 2<<bits.Len(uint(length)))
	clear(s.slots)
	for row := range length {
		slot := s.find(s.rows[row*width:][:width])
		if *slot != 0 {
			return false
		}
		*slot = uint32(row + 1)
	}

	queries, batch := (in.len()-2)/width-length, max(countGrain/width, 1)
	s.tallies = resize(s.tallies, min(m.workers, (queries+batch-1)/batch))
	for i := range s.tallies {
		t := &s.tallies[i]
		t.counts, t.queries = resize(t.counts, length+1), resize(t.queries, batch*width+1)
		clear(t.counts)
	}
	var absent atomic.Bool
	parallel.Among(len(s.tallies), queries, batch, func(worker, begin, end int) {
		t := &s.tallies[worker]
		values := t.queries[1:][:(end-begin)*width]
		in.read(values, 2+(length+begin)*width, &t.queries[0])
		for query := range slices.Chunk(values, width) {
			t.counts[*s.find(query)]++
		}
		if t.counts[0] > 0 {
			absent.Store(true)
		}
	})
	for row := range outputs {
		var total uint64
		for i := range s.tallies {
			total += uint64(s.tallies[i].counts[row+1])
		}
		n.set(&outputs[row], total)
	}
	return !absent.Load()
}

// find returns the slot that has a row, or the free one where it would go.
func (s *countScratch[F]) find(row []F) *uint32 {
	var hash uint64
	for i := range row {
		limbs := curve.Limbs(&row[i])
		high, low := bits.Mul64(hash^limbs[0]^bits.RotateLeft64(limbs[len(limbs)-1], 17), goldenRatio)
		hash = high ^ low
	}
	for ; ; hash++ {
		slot := &s.slots[hash&uint64(len(s.slots)-1)]
		if *slot == 0 || slices.Equal(s.rows[int(*slot-1)*s.width:][:s.width], row) {
			return slot
		}
	}
}
