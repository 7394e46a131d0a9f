package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/tiles"
)

// waves is how many times the accumulating threads fill the card. More leave more carries to merge,
// and fewer keep other streams waiting longer for a multiprocessor.
const waves = 8

// leastBatch is the fewest affine additions that make up for a thread's inversion.
const leastBatch = 128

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

// leastPairs is the size of the smallest round that pays.
func (g groupShape) leastPairs(q *queue) int {
	return leastBatch * q.resident(g.kernel("_add_pairs")) / g.lanes
}

// newMSM takes over table, which holds the plan's tables one after another.
func newMSM(q *queue, g groupShape, p msmPlan, table driver.Pointer) msm {
	m := msm{groupShape: g, table: table, allocations: []driver.Pointer{table}}
	allocate := func(bytes int) driver.Pointer {
		m.allocations = append(m.allocations, q.allocate(bytes))
		return m.allocations[len(m.allocations)-1]
	}
	m.result = make([]byte, p.sets*p.width*3*g.coordinateBytes)
	m.partition = newPartition(allocate, p)
	m.buckets, m.bitSums = allocate(p.buckets()*g.xyzzBytes()), allocate(len(m.result))
	m.sums, m.leastPairs = allocate(p.sums()*2*g.coordinateBytes), g.leastPairs(q)
	m.segments = min(waves*q.resident(g.kernel("_accumulate"))/g.lanes, ceilDiv(p.entries(), tiles.MinSegment), maxSegments)
	for i, slots := range []int{m.segments, ceilDiv(m.segments, tiles.MergeWidth)} {
		m.carries[i] = carries{allocate(slots * g.xyzzBytes()), allocate(slots * wordBytes)}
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
	for round := range m.rounds {
		owners := q.resident(kernel) / m.lanes
		launch(q, kernel, owners*m.lanes, struct {
			points, sums, entries, entryCount    driver.Pointer
			owners, stride, firstSum, leastPairs uint32
		}{m.table, m.sums, m.sorted, m.entryCount(), uint32(owners), 1 << round, uint32(firstSum), uint32(m.leastPairs)})
		firstSum += m.pairs(round)
	}
}

// accumulate fills the buckets. See kernels/msm/accumulate.cuh.
func (m *msm) accumulate(q *queue) {
	from, to := m.carries[0], m.carries[1]
	q.fill(m.buckets, 0, m.msmPlan.buckets()*m.xyzzBytes())
	launch(q, m.kernel("_accumulate"), m.segments*m.lanes, struct {
		buckets                           driver.Pointer
		carries                           carries
		points, sums, entries, entryCount driver.Pointer
		segments                          uint32
	}{m.buckets, from, m.table, m.sums, m.sorted, m.entryCount(), uint32(m.segments)})

	for count := m.segments; count > 1; count = ceilDiv(count, tiles.MergeWidth) {
		launch(q, m.kernel("_merge"), ceilDiv(count, tiles.MergeWidth)*m.lanes, struct {
			buckets  driver.Pointer
			from, to carries
			count    uint32
		}{m.buckets, from, to, uint32(count)})
		from, to = to, from
	}
}

// reduce leaves one point per bit position of the digits. See kernels/msm/reduce.cuh.
func (m *msm) reduce(q *queue) {
	for halfBits := m.bucketBits - 1; halfBits >= 0; halfBits-- {
		count := m.sets * (m.bucketBits - halfBits) << halfBits
		launch(q, m.kernel("_fold"), count*m.lanes, struct {
			buckets                     driver.Pointer
			count, bucketBits, halfBits uint32
		}{m.buckets, uint32(count), uint32(m.bucketBits), uint32(halfBits)})
	}
	launch(q, m.kernel("_bit_sums"), m.sets*m.width*m.lanes, struct {
		sums, buckets     driver.Pointer
		count, bucketBits uint32
	}{m.bitSums, m.buckets, uint32(m.sets * m.width), uint32(m.bucketBits)})
}
