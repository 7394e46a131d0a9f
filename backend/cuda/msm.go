package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/tiles"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// maxWaves bounds the accumulating threads, in multiples of those that the card holds at once. More waves
// leave more carries to merge, and fewer keep other streams waiting longer for a multiprocessor.
// With rounds there may be twice as many, which spreads the warps over the rounds' phases.
const maxWaves = 8

type carries struct{ sums, buckets driver.Pointer }

// msm is a plan with its memory. Smaller plans run in that memory too, so each stage is told its plan.
type msm struct {
	groupShape
	msmplan.Plan
	partition
	repeats                       repeats
	card                          msmplan.Card
	segments, minPairs            int
	table, buckets, bitSums, sums driver.Pointer
	carries                       [2]carries
	allocations                   []driver.Pointer
	// result is the host's copy of the bit sums.
	result []byte
}

// terms is the points and scalars of an MSM, from the first that it sums.
type terms struct {
	count           int
	points, scalars driver.Pointer
	// selection is null where the scalars are in the points' order.
	selection driver.Pointer
	// classes, unless it is null, marks the terms to leave out, since they are summed with their class.
	classes driver.Pointer
	// stride is the number of scalars from one member of a batch to the next.
	stride int
}

// accumulator names the kernel for a plan with so many rounds.
func (g groupShape) accumulator(rounds int) kernelName {
	if rounds > 0 {
		return g.kernel("_accumulate_pairs")
	}
	return g.kernel("_accumulate")
}

// wave is the number of segments that the card accumulates at once.
func (g groupShape) wave(q *queue, rounds int) int {
	return max(q.resident(g.accumulator(rounds))/g.Lanes, 1)
}

func (g groupShape) cardFor(q *queue) msmplan.Card {
	return msmplan.Card{Wave: g.wave(q, 1), BytesPerCycle: q.session.card.properties.BytesPerCycle()}
}

// newMSM takes ownership of table, which holds the plan's tables one after another. The scratch comes
// from source, and msmplan's Bytes must cover it.
func newMSM(q *queue, g groupShape, p msmplan.Plan, table driver.Pointer, source func(bytes int) driver.Pointer) msm {
	card := g.cardFor(q)
	if p.Edwards {
		g.name += "_edwards"
	}
	m := msm{groupShape: g, card: card, Plan: p, table: table, allocations: []driver.Pointer{table}}
	allocate := func(bytes int) driver.Pointer {
		m.allocations = append(m.allocations, source(bytes))
		return m.allocations[len(m.allocations)-1]
	}
	s := p.Scratch()
	m.result = make([]byte, s.BitSums*g.JacobianBytes())
	m.partition = newPartition(allocate, p.Entries(), s)
	m.buckets, m.bitSums = allocate(s.Buckets*g.XYZZBytes()), allocate(len(m.result))
	m.sums, m.minPairs = allocate(p.Sums()*g.AffineBytes()), msmplan.MinPairs
	m.segments = min((maxWaves<<min(p.Rounds, 1))*g.wave(q, p.Rounds), p.Segments())
	for i, slots := range []int{m.segments, ceilDiv(m.segments, tiles.MergeWidth)} {
		m.carries[i] = carries{allocate(slots * g.XYZZBytes()), allocate(slots * msmplan.WordBytes)}
	}
	m.repeats = newRepeats(q, g, s, allocate)
	return m
}

// sum returns the MSM of some of m's points. Its result is void if the queue has failed.
func (g *group[F, P]) sum(q *queue, m *msm, t terms) (infinity P) {
	plan := m.Part(t.count).ForBatch(1)
	own, merged := plan.BitSums()*m.JacobianBytes(), 0
	if merging, pays := m.findRepeats(q, plan, t); pays {
		m.run(q, merging.Distinct, m.addClasses(q, merging, t), m.bitSums.Add(own))
		t.classes, merged = m.repeats.classes, merging.Distinct.BitSums()*m.JacobianBytes()
	}
	m.run(q, plan, t, m.bitSums)

	defer clear(m.result)
	if q.download(m.bitSums, m.result[:own+merged]); q.err != nil {
		return infinity
	}
	return g.Add(g.Horner(m.result[:own]), g.Horner(m.result[own:own+merged]))
}

// sumBatch sets the sums of as many members as m's plan has room for, or fewer.
func (g *group[F, P]) sumBatch(q *queue, m *msm, t terms, sums []P) {
	plan := m.ForBatch(len(sums))
	m.run(q, plan, t, m.bitSums)
	result := m.result[:plan.BitSums()*m.JacobianBytes()]
	defer clear(result)
	if q.download(m.bitSums, result); q.err != nil {
		return
	}
	own := len(result) / len(sums)
	parallel.Ranges(len(sums), sumsPerCore, func(begin, end int) {
		for i := begin; i < end; i++ {
			sums[i] = g.Horner(result[i*own:][:own])
		}
	})
}

// sumsPerCore chains of doublings take 50 µs or more.
const sumsPerCore = 4

// run leaves a Jacobian point for each bit position of a digit in each set.
func (m *msm) run(q *queue, p msmplan.Plan, t terms, bitSums driver.Pointer) {
	launch(q, m.scalarKernel("_digits"), p.Batch*p.Points, struct {
		digits, scalars, selection, classes  driver.Pointer
		count, width, windows, batch, stride uint32
		mayNegate                            bool
	}{
		m.sorted, t.scalars, t.selection, t.classes,
		uint32(p.Points), uint32(p.Width), uint32(p.Windows), uint32(p.Batch), uint32(t.stride), p.Scalars.MayNegate,
	})
	m.sort(q, p, m.sorted, m.Points)
	m.accumulate(q, p, t.points, p.Buckets())
	m.reduce(q, p, bitSums)
}

// accumulate fills so many buckets. See kernels/msm/accumulate.cuh.
func (m *msm) accumulate(q *queue, p msmplan.Plan, points driver.Pointer, buckets int) {
	from, to := m.carries[0], m.carries[1]
	p = m.WithPayingRounds(p, m.card)
	wave, length := m.wave(q, p.Rounds), p.SegmentLength()
	segments := min(m.segments, p.Segments(), max(p.Entries()/length/wave, 1)*wave)
	q.fill(m.buckets, 0, buckets*m.XYZZBytes())
	launch(q, m.accumulator(p.Rounds), segments*m.Lanes, struct {
		buckets                                      driver.Pointer
		carries                                      carries
		points, sums, entries, entryCount            driver.Pointer
		segments, wave, waveLength, rounds, minPairs uint32
	}{
		m.buckets, from, points, m.sums, m.sorted, m.entryCount(p),
		uint32(segments), uint32(wave), uint32(length), uint32(p.Rounds), uint32(m.minPairs),
	})

	for count := segments; count > 1; count = ceilDiv(count, tiles.MergeWidth) {
		launch(q, m.kernel("_merge"), ceilDiv(count, tiles.MergeWidth)*m.Lanes, struct {
			buckets  driver.Pointer
			from, to carries
			count    uint32
		}{m.buckets, from, to, uint32(count)})
		from, to = to, from
	}
}

// reduce weighs the buckets. See kernels/msm/reduce.cuh.
func (m *msm) reduce(q *queue, p msmplan.Plan, bitSums driver.Pointer) {
	for halfBits := p.BucketBits - 1; halfBits >= 0; halfBits-- {
		count := p.AllSets() * (p.BucketBits - halfBits) << halfBits
		launch(q, m.kernel("_fold"), count*m.Lanes, struct {
			buckets                     driver.Pointer
			count, bucketBits, halfBits uint32
		}{m.buckets, uint32(count), uint32(p.BucketBits), uint32(halfBits)})
	}
	launch(q, m.kernel("_bit_sums"), p.BitSums()*m.Lanes, struct {
		sums, buckets     driver.Pointer
		count, bucketBits uint32
	}{bitSums, m.buckets, uint32(p.BitSums()), uint32(p.BucketBits)})
}
