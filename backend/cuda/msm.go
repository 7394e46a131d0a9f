package cuda

import (
	"fmt"
	"math"
	"sync"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/tiles"
)

// waves is how many times the accumulating threads fill the card. More leave more carries to merge,
// and fewer keep other streams waiting longer for a multiprocessor.
const waves = 4

type carries struct{ sums, buckets driver.Pointer }

// bases owns all the scratch of its MSM, so that a proof allocates nothing.
type bases[F, P comparable] struct {
	group             *group[F, P]
	priority          ops.Priority
	reach, threads    int
	points, selection driver.Pointer

	mutex            sync.Mutex
	partition        partition
	buckets, bitSums driver.Pointer
	carries          [2]carries
	result           []byte
}

func (g *group[F, P]) NewBases(points []P, scalars ops.Selection, priority ops.Priority) (ops.Bases[F, P], error) {
	return g.newBases(points, scalars, priority, planMSM(len(points), g.field.Modulus.BitLen()))
}

func (g *group[F, P]) newBases(
	points []P, scalars ops.Selection, priority ops.Priority, plan msmPlan,
) (ops.Bases[F, P], error) {
	reach, err := scalars.Reach(len(points))
	if err != nil {
		return nil, err
	}
	if plan.entries() > math.MaxUint32-tiles.SortEntries {
		return nil, fmt.Errorf("an MSM of %d points is beyond the kernels' 32-bit indices", len(points))
	}
	b := &bases[F, P]{group: g, priority: priority, reach: reach}
	if len(points) == 0 {
		return b, nil
	}
	b.result = make([]byte, plan.windows*plan.width*3*b.coordinateBytes())
	return b, g.field.session.run(priority, func(q *queue) {
		b.points, b.selection = store(q, points), store(q, scalars)
		b.partition = newPartition(q, plan)
		b.buckets = q.allocate(plan.buckets() * 4 * b.coordinateBytes())
		b.bitSums = q.allocate(len(b.result))
		b.threads = min(waves*q.resident(g.kernel("_accumulate")), ceilDiv(plan.entries(), tiles.MinSegment))
		for i, slots := range []int{b.threads, ceilDiv(b.threads, tiles.MergeWidth)} {
			b.carries[i] = carries{q.allocate(slots * 4 * b.coordinateBytes()), q.allocate(slots * wordBytes)}
		}
	})
}

func (*bases[F, P]) coordinateBytes() int { return curve.SizeOf[P]() / 2 }

func (b *bases[F, P]) MSM(scalars ops.Vector[F]) (infinity P, err error) {
	if err := ops.Holds(scalars, b.reach); err != nil || b.partition.points == 0 {
		return infinity, err
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	defer clear(b.result)
	if err := b.group.field.session.run(b.priority, func(q *queue) {
		b.partition.run(q, b.group.field.kernel("_digits"), address(scalars), b.selection)
		b.accumulate(q)
		b.reduce(q)
		q.download(b.bitSums, b.result)
	}); err != nil {
		return infinity, err
	}
	return b.group.Horner(b.result), nil
}

// accumulate fills the buckets. See kernels/msm/accumulate.cuh.
func (b *bases[F, P]) accumulate(q *queue) {
	from, to := b.carries[0], b.carries[1]
	q.fill(b.buckets, 0, b.partition.buckets()*4*b.coordinateBytes())
	launch(q, b.group.kernel("_accumulate"), b.threads, struct {
		buckets                     driver.Pointer
		carries                     carries
		points, entries, entryCount driver.Pointer
		threads                     uint32
	}{b.buckets, from, b.points, b.partition.sorted, b.partition.entryCount(), uint32(b.threads)})

	for count := b.threads; count > 1; count = ceilDiv(count, tiles.MergeWidth) {
		launch(q, b.group.kernel("_merge"), ceilDiv(count, tiles.MergeWidth), struct {
			buckets  driver.Pointer
			from, to carries
			count    uint32
		}{b.buckets, from, to, uint32(count)})
		from, to = to, from
	}
}

// reduce leaves one point per bit position of the scalars. See kernels/msm/reduce.cuh.
func (b *bases[F, P]) reduce(q *queue) {
	p := b.partition.msmPlan
	for halfBits := p.bucketBits - 1; halfBits >= 0; halfBits-- {
		count := p.windows * (p.bucketBits - halfBits) << halfBits
		launch(q, b.group.kernel("_fold"), count, struct {
			buckets                     driver.Pointer
			count, bucketBits, halfBits uint32
		}{b.buckets, uint32(count), uint32(p.bucketBits), uint32(halfBits)})
	}
	launch(q, b.group.kernel("_bit_sums"), p.windows*p.width, struct {
		sums, buckets     driver.Pointer
		count, bucketBits uint32
	}{b.bitSums, b.buckets, uint32(p.windows * p.width), uint32(p.bucketBits)})
}
