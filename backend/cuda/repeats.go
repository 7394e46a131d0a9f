package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
)

const (
	// slotsPerScalar keeps the hash table at most half full.
	slotsPerScalar = 2
	// sumsPerInversion is the number of classes' sums that share an inversion. With more, too few threads have work.
	sumsPerInversion = 16
	// leastSavedPerThread is what merging must save, in field products for each thread that the card holds. It
	// stands for some forty more launches, most of which are too small to fill the card.
	leastSavedPerThread = 128
)

// repeats is what an MSM needs to merge the terms whose scalars are equal. See kernels/msm/repeats.cuh.
type repeats struct {
	// capacity is the most classes, or 0 where none are looked for.
	capacity, leastSaved int
	// classes has a word for each point.
	classes driver.Pointer
	// selection and points have each class's scalar and sum.
	selection, points driver.Pointer
}

func newRepeats(q *queue, g groupShape, s msmplan.Scratch, allocate func(bytes int) driver.Pointer) repeats {
	return repeats{
		capacity:   s.Classes,
		leastSaved: leastSavedPerThread * g.wave(q, 0),
		classes:    allocate(s.Members * msmplan.WordBytes),
		selection:  allocate(s.Classes * msmplan.WordBytes),
		points:     allocate(s.Classes * g.AffineBytes()),
	}
}

// findRepeats puts the terms in classes, and waits for their number to tell whether merging them pays.
func (m *msm) findRepeats(q *queue, p msmplan.Plan, t terms) (merging msmplan.Merging, pays bool) {
	r := &m.repeats
	if r.capacity == 0 {
		return merging, false
	}
	// These borrow the partition's entries, of which each point has over twenty words.
	counts := make([]uint32, 2)
	classCount, memberCount := m.grouped, m.grouped.Add(msmplan.WordBytes)
	followed := m.grouped.Add(len(counts) * msmplan.WordBytes)
	table, slots := followed.Add(t.count*msmplan.WordBytes), slotsPerScalar*t.count
	q.fill(m.grouped, 0, (len(counts)+t.count+slots)*msmplan.WordBytes)

	launch(q, m.scalarKernel("_find_leaders"), t.count, struct {
		leaders, table, followed, scalars, selection driver.Pointer
		count, slots                                 uint32
	}{r.classes, table, followed, t.scalars, t.selection, uint32(t.count), uint32(slots)})
	launch(q, kernelName{rest: "number_classes"}, t.count, struct {
		followed, classCount, classSelection, selection driver.Pointer
		count, capacity                                 uint32
	}{followed, classCount, r.selection, t.selection, uint32(t.count), uint32(r.capacity)})
	launch(q, kernelName{rest: "join_classes"}, t.count, struct {
		leaders, memberCount, leadersClasses driver.Pointer
		count                                uint32
	}{r.classes, memberCount, followed, uint32(t.count)})
	q.download(classCount, curve.Bytes(counts))

	merging, saved := p.Merge(int(counts[1]), min(int(counts[0]), r.capacity))
	return merging, saved > r.leastSaved
}

// addClasses follows findRepeats, and returns a term for each class: the sum of its points, and its scalar.
func (m *msm) addClasses(q *queue, merging msmplan.Merging, t terms) terms {
	r, classes := &m.repeats, merging.Distinct.Points
	m.sort(q, merging.ByClass, r.classes, m.Points)
	m.accumulate(q, merging.ByClass, t.points, classes)
	threads := ceilDiv(classes, sumsPerInversion)
	launch(q, m.kernel("_normalize"), threads*m.Lanes, struct {
		points, sums   driver.Pointer
		count, threads uint32
	}{r.points, m.buckets, uint32(classes), uint32(threads)})
	return terms{count: classes, points: r.points, scalars: t.scalars, selection: r.selection}
}
