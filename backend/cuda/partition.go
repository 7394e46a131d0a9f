package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// partition turns digits into (bucket, point) entries in order of bucket. See kernels/msm/partition.cuh.
type partition struct {
	// sorted may hold the digits, until the second pass overwrites them with the result.
	sorted, grouped               driver.Pointer
	groupCounters, bucketCounters driver.Pointer
	groupStarts, firstTiles       driver.Pointer
}

func newPartition(allocate func(bytes int) driver.Pointer, entries int, s msmplan.Scratch) partition {
	return partition{
		sorted:         allocate(entries * msmplan.EntryBytes),
		grouped:        allocate(entries * msmplan.EntryBytes),
		groupCounters:  allocate(s.Groups * msmplan.WordBytes),
		bucketCounters: allocate(s.BucketCounters * msmplan.WordBytes),
		groupStarts:    allocate((s.Groups + 1) * msmplan.WordBytes),
		firstTiles:     allocate((s.Groups + 1) * msmplan.WordBytes),
	}
}

// entryCount is where sort leaves the number of non-zero digits. The host never waits for it.
func (p *partition) entryCount(plan msmplan.Plan) driver.Pointer {
	return p.groupStarts.Add(plan.Groups() * msmplan.WordBytes)
}

type pass[Input comparable] struct {
	input       Input
	counters    driver.Pointer
	shift, bits uint32
}

type scatter[Input comparable] struct {
	pass[Input]
	output driver.Pointer
}

// sort takes the digits of points whose tables are stride points long.
func (p *partition) sort(q *queue, plan msmplan.Plan, digits driver.Pointer, stride int) {
	lowBits := uint32(plan.BucketBits - plan.GroupBits)

	type windows struct {
		digits                                   driver.Pointer
		count, bucketBits, sets, windows, stride uint32
	}
	first := pass[windows]{
		windows{digits, uint32(plan.Points), uint32(plan.BucketBits), uint32(plan.Sets), uint32(plan.Windows), uint32(stride)},
		p.groupCounters, lowBits, uint32(plan.GroupBits),
	}
	blocks := plan.Batch * plan.Windows * ceilDiv(plan.Points, tiles.SortEntries)
	q.fill(p.groupCounters, 0, plan.Groups()*msmplan.WordBytes)
	launchBlocks(q, kernelName{rest: "count_windows"}, blocks, first)
	launchBlocks(q, kernelName{rest: "scan_groups"}, 1, struct {
		counters, starts, firstTiles driver.Pointer
		count                        uint32
	}{p.groupCounters, p.groupStarts, p.firstTiles, uint32(plan.Groups())})
	launchBlocks(q, kernelName{rest: "scatter_windows"}, blocks, scatter[windows]{first, p.grouped})

	type groups struct {
		entries, starts, firstTiles driver.Pointer
		count                       uint32
	}
	second := pass[groups]{
		groups{p.grouped, p.groupStarts, p.firstTiles, uint32(plan.Groups())}, p.bucketCounters, 0, lowBits,
	}
	blocks = plan.Entries()/tiles.SortEntries + plan.Groups()
	q.fill(p.bucketCounters, 0, plan.Buckets()*msmplan.WordBytes)
	launchBlocks(q, kernelName{rest: "count_groups"}, blocks, second)
	launchBlocks(q, kernelName{rest: "scan_buckets"}, plan.Groups(), struct {
		counters, starts driver.Pointer
		bits             uint32
	}{p.bucketCounters, p.groupStarts, lowBits})
	launchBlocks(q, kernelName{rest: "scatter_groups"}, blocks, scatter[groups]{second, p.sorted})
}
