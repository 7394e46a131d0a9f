package solver

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

const (
	// countGrain is the number of inputs that a core counts at a time, which it keeps in its cache.
	countGrain = 16 * stride
	// countSizes is the number of sizes that countHint's inputs start with.
	countSizes = 2
	// goldenRatio is 2^64 over that number: the usual multiplier for a hash.
	goldenRatio = 0x9e3779b97f4a7c15
)

// count is logderivarg.countHint: how often each row of a table is among the queries. Its inputs
// are the table's length, a row's width, the table, and the queries. It returns false where gnark's fails.
func (m *machine[F]) count(in wideInput[F], out wireRange) bool {
	var sizes [countSizes]word
	if in.len() <= countSizes || !in.readWords(sizes[:], 0) {
		return false
	}
	length, width, values := int(out.count), int(sizes[1].value()), in.len()-countSizes
	if sizes[0].value() != int64(length) || width <= 0 || values%width != 0 || values/width <= length {
		return false
	}
	shape := countShape{length: length, width: width, queries: values/width - length, workers: m.workers}
	c := m.counters.take()
	defer m.counters.giveBack(c)
	tallies, ok := c.words.count(shape, in.readWords)
	if !ok {
		tallies, ok = c.elements.count(shape, func(values []F, first int) bool { in.read(values, first); return true })
	}
	if !ok {
		return false
	}
	parallel.Among(m.workers, length, countGrain, func(_, begin, end int) {
		for row := begin; row < end; row++ {
			var total int64
			for _, tally := range tallies {
				total += int64(tally[row+1])
			}
			m.setWire(out.first+uint32(row), total)
		}
	})
	return true
}

type countShape struct{ length, width, queries, workers int }

// counters are a run's, and not a worker's: each takes megabytes, and sooner or later every worker would have one.
type counters[F comparable] struct {
	mutex sync.Mutex
	idle  []*counterPair[F]
}

type counterPair[F comparable] struct {
	words    counter[word]
	elements counter[F]
}

func (all *counters[F]) take() (c *counterPair[F]) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if last := len(all.idle) - 1; last >= 0 {
		c, all.idle = all.idle[last], all.idle[:last]
		return c
	}
	return new(counterPair[F])
}

func (all *counters[F]) giveBack(c *counterPair[F]) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	all.idle = append(all.idle, c)
}

// wipe follows the end of every worker.
func (all *counters[F]) wipe(workers int) {
	parallel.Among(workers, len(all.idle), 1, func(_, i, _ int) {
		all.idle[i].words.wipe()
		all.idle[i].elements.wipe()
	})
}

// counter is a hash table of a lookup argument's rows, whose values are words or elements, and each core's memory.
type counter[T comparable] struct {
	width int
	// isDirect is set where the lowest bits of the first column tell the rows apart, and so serve as the hash.
	isDirect bool
	rows     []T
	slots    []uint32   // A row's number from 1, or 0 where free.
	tallies  [][]uint32 // By such numbers.
	queries  [][]T
}

func (c *counter[T]) wipe() {
	wipe(c.rows)
	wipe(c.slots)
	for _, tally := range c.tallies[:cap(c.tallies)] {
		wipe(tally)
	}
	for _, queries := range c.queries[:cap(c.queries)] {
		wipe(queries)
	}
}

// count returns each core's tally. It fails if a row repeats, if a query is absent, or if read does,
// which fills values with the inputs from first on.
func (c *counter[T]) count(s countShape, read func(values []T, first int) bool) (tallies [][]uint32, ok bool) {
	var failed atomic.Bool
	c.width, c.rows = s.width, resize(c.rows, s.length*s.width)
	parallel.Among(s.workers, len(c.rows), readGrain, func(_, begin, end int) {
		if failed.Load() || !read(c.rows[begin:end], countSizes+begin) {
			failed.Store(true)
		}
	})
	if failed.Load() || !c.index(s.length, true) && !c.index(s.length, false) {
		return nil, false
	}

	batch := max(countGrain/s.width, 1)
	workers := min(s.workers, (s.queries+batch-1)/batch)
	c.tallies, c.queries = resize(c.tallies, workers), resize(c.queries, workers)
	parallel.Among(workers, workers, 1, func(_, i, _ int) {
		c.tallies[i], c.queries[i] = resize(c.tallies[i], s.length+1), resize(c.queries[i], batch*s.width)
		clear(c.tallies[i])
	})
	parallel.Among(workers, s.queries, batch, func(worker, begin, end int) {
		values := c.queries[worker][:(end-begin)*s.width]
		if failed.Load() || !read(values, countSizes+(s.length+begin)*s.width) || !c.add(c.tallies[worker], values) {
			failed.Store(true)
		}
	})
	return c.tallies, !failed.Load()
}

// add fails at the first query that is absent.
func (c *counter[T]) add(tally []uint32, queries []T) bool {
	if c.width == 1 && c.isDirect { // So short a loop lets the CPU wait for many cache misses at once.
		rows, slots := c.rows, c.slots
		for i := range queries {
			row := slots[curve.Limbs(&queries[i])[0]&uint64(len(slots)-1)]
			if row == 0 || rows[row-1] != queries[i] {
				return false
			}
			tally[row]++
		}
		return true
	}
	for query := range slices.Chunk(queries, c.width) {
		row := *c.find(query)
		if row == 0 || !c.isRow(row, query) {
			return false
		}
		tally[row]++
	}
	return true
}

// index fills the slots, unless a row repeats, or two have one slot where that is direct.
func (c *counter[T]) index(length int, direct bool) bool {
	size := 2 << bits.Len(uint(length))
	if direct {
		size = 1 << bits.Len(uint(max(length-1, 0)))
	}
	c.isDirect, c.slots = direct, resize(c.slots, size)
	clear(c.slots)
	for row := range length {
		slot := c.find(c.rows[row*c.width:][:c.width])
		if *slot != 0 {
			return false
		}
		*slot = uint32(row + 1)
	}
	return true
}

func (c *counter[T]) isRow(number uint32, row []T) bool {
	return slices.Equal(c.rows[int(number-1)*c.width:][:c.width], row)
}

// find returns the slot that has a row, or the one where it would go.
func (c *counter[T]) find(row []T) *uint32 {
	if c.isDirect {
		return &c.slots[curve.Limbs(&row[0])[0]&uint64(len(c.slots)-1)]
	}
	var hash uint64
	for i := range row {
		limbs := curve.Limbs(&row[i])
		high, low := bits.Mul64(hash^limbs[0]^bits.RotateLeft64(limbs[len(limbs)-1], 17), goldenRatio)
		hash = high ^ low
	}
	for ; ; hash++ {
		slot := &c.slots[hash&uint64(len(c.slots)-1)]
		if *slot == 0 || c.isRow(*slot, row) {
			return slot
		}
	}
}
