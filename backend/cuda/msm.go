package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// waves is the number of accumulating threads over the number that the card holds at once. More waves
// leave more carries to merge, and fewer keep other streams waiting longer for a multiprocessor.
const waves = 8

// minBatch is the fewest affine additions that make up for a thread's inversion.
const minBatch = 128

type carries struct{ sums, buckets driver.Pointer }

// msm is a plan with its memory.
type msm struct {
	groupShape
	partition
	segments, leastPairs          int
	table, buckets, bitSums, sums driver.Pointer
	carries                       [2]carries
	allocations                   []driver.Pointer
	// result is a Jacobian point for each bit position of a digit in each set.
	result []byte
}

// leastPairs is the fewest pairs for which a round of affine additions is faster than none.
func (g groupShape) leastPairs(q *queue) int {
	return minBatch * q.resident(g.kernel("_add_pairs")) / g.Lanes
}

// newMSM takes ownership of table, which holds the plan's tables one after another. The scratch comes
// from source, and msmplan's Bytes must cover it.
func newMSM(q *queue, g groupShape, p msmplan.Plan, table driver.Pointer, source func(bytes int) driver.Pointer) msm {
	m := msm{groupShape: g, table: table, allocations: []driver.Pointer{table}}
	allocate := func(bytes int) driver.Pointer {
		m.allocations = append(m.allocations, source(bytes))
		return m.allocations[len(m.allocations)-1]
	}
	m.result = make([]byte, p.Sets*p.Width*3*g.CoordinateBytes)
	m.partition = newPartition(allocate, p)
	m.buckets, m.bitSums = allocate(p.Buckets()*g.XYZZBytes()), allocate(len(m.result))
	m.sums, m.leastPairs = allocate(p.Sums()*2*g.CoordinateBytes), g.leastPairs(q)
	q.fill(m.sums, 0, p.Sums()*2*g.CoordinateBytes) // A round may read a sum that is never written, and then discards it.
	m.segments = min(waves*q.resident(g.kernel("_accumulate"))/g.Lanes, ceilDiv(p.Entries(), tiles.MinSegment), msmplan.MaxSegments)
	for i, slots := range []int{m.segments, ceilDiv(m.segments, tiles.MergeWidth)} {
		m.carries[i] = carries{allocate(slots * g.XYZZBytes()), allocate(slots * msmplan.WordBytes)}
	}
	return m
}

func (m *msm) run(q *queue, digits kernelName, scalars, selection driver.Pointer) {
	m.partition.run(q, digits, scalars, selection)
	m.addPairs(q)
	m.accumulate(q)
	m.reduce(q)
	q.download(m.bitSums, m.result)
}

// addPairs runs the rounds of affine additions. See kernels/msm/pairs.cuh.
func (m *msm) addPairs(q *queue) {
	kernel, firstSum := m.kernel("_add_pairs"), 0
	for round := range m.Rounds {
		owners := q.resident(kernel) / m.Lanes
		launch(q, kernel, owners*m.Lanes, struct {
			points, sums, entries, entryCount    driver.Pointer
			owners, stride, firstSum, leastPairs uint32
		}{m.table, m.sums, m.sorted, m.entryCount(), uint32(owners), 1 << round, uint32(firstSum), uint32(m.leastPairs)})
		firstSum += m.Pairs(round)
	}
}

// accumulate fills the buckets. See kernels/msm/accumulate.cuh.
func (m *msm) accumulate(q *queue) {
	from, to := m.carries[0], m.carries[1]
	q.fill(m.buckets, 0, m.Buckets()*m.XYZZBytes())
	launch(q, m.kernel("_accumulate"), m.segments*m.Lanes, struct {
		buckets                           driver.Pointer
		carries                           carries
		points, sums, entries, entryCount driver.Pointer
		segments                          uint32
	}{m.buckets, from, m.table, m.sums, m.sorted, m.entryCount(), uint32(m.segments)})

	for count := m.segments; count > 1; count = ceilDiv(count, tiles.MergeWidth) {
		launch(q, m.kernel("_merge"), ceilDiv(count, tiles.MergeWidth)*m.Lanes, struct {
			buckets  driver.Pointer
			from, to carries
			count    uint32
		}{m.buckets, from, to, uint32(count)})
		from, to = to, from
	}
}

// reduce leaves one point per bit position of the digits. See kernels/msm/reduce.cuh.
func (m *msm) reduce(q *queue) {
	for halfBits := m.BucketBits - 1; halfBits >= 0; halfBits-- {
		count := m.Sets * (m.BucketBits - halfBits) << halfBits
		launch(q, m.kernel("_fold"), count*m.Lanes, struct {
			buckets                     driver.Pointer
			count, bucketBits, halfBits uint32
		}{m.buckets, uint32(count), uint32(m.BucketBits), uint32(halfBits)})
	}
	launch(q, m.kernel("_bit_sums"), m.Sets*m.Width*m.Lanes, struct {
		sums, buckets     driver.Pointer
		count, bucketBits uint32
	}{m.bitSums, m.buckets, uint32(m.Sets * m.Width), uint32(m.BucketBits)})
}
