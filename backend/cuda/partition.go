package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// partition turns scalars into (bucket, point) entries in order of bucket. See kernels/msm/partition.cuh.
type partition struct {
	msmplan.Plan
	// sorted holds the digits until the second pass overwrites them with the result.
	sorted, grouped               driver.Pointer
	groupCounters, bucketCounters driver.Pointer
	groupStarts, firstTiles       driver.Pointer
}

func newPartition(allocate func(bytes int) driver.Pointer, p msmplan.Plan) partition {
	return partition{
		Plan:           p,
		sorted:         allocate(p.Entries() * msmplan.EntryBytes),
		grouped:        allocate(p.Entries() * msmplan.EntryBytes),
		groupCounters:  allocate(p.Groups() * msmplan.WordBytes),
		bucketCounters: allocate(p.Buckets() * msmplan.WordBytes),
		groupStarts:    allocate((p.Groups() + 1) * msmplan.WordBytes),
		firstTiles:     allocate((p.Groups() + 1) * msmplan.WordBytes),
	}
}

// entryCount is where run leaves the number of non-zero digits. The host never waits for it.
func (p *partition) entryCount() driver.Pointer {
	return p.groupStarts.Add(p.Groups() * msmplan.WordBytes)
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

func (p *partition) run(q *queue, digits kernelName, scalars, selection driver.Pointer) {
	launch(q, digits, p.Points, struct {
		digits, scalars, selection driver.Pointer
		count, width, windows      uint32
		mayNegate                  bool
	}{p.sorted, scalars, selection, uint32(p.Points), uint32(p.Width), uint32(p.Windows), p.Scalars.MayNegate})
	lowBits := uint32(p.BucketBits - p.GroupBits)

	type windows struct {
		digits                  driver.Pointer
		count, bucketBits, sets uint32
	}
	first := pass[windows]{
		windows{p.sorted, uint32(p.Points), uint32(p.BucketBits), uint32(p.Sets)}, p.groupCounters, lowBits, uint32(p.GroupBits),
	}
	blocks := p.Windows * ceilDiv(p.Points, tiles.SortEntries)
	q.fill(p.groupCounters, 0, p.Groups()*msmplan.WordBytes)
	launchBlocks(q, kernelName{rest: "count_windows"}, blocks, first)
	launchBlocks(q, kernelName{rest: "scan_groups"}, 1, struct {
		counters, starts, firstTiles driver.Pointer
		count                        uint32
	}{p.groupCounters, p.groupStarts, p.firstTiles, uint32(p.Groups())})
	launchBlocks(q, kernelName{rest: "scatter_windows"}, blocks, scatter[windows]{first, p.grouped})

	type groups struct {
		entries, starts, firstTiles driver.Pointer
		count                       uint32
	}
	second := pass[groups]{
		groups{p.grouped, p.groupStarts, p.firstTiles, uint32(p.Groups())}, p.bucketCounters, 0, lowBits,
	}
	blocks = p.Entries()/tiles.SortEntries + p.Groups()
	q.fill(p.bucketCounters, 0, p.Buckets()*msmplan.WordBytes)
	launchBlocks(q, kernelName{rest: "count_groups"}, blocks, second)
	launchBlocks(q, kernelName{rest: "scan_buckets"}, p.Groups(), struct {
		counters, starts driver.Pointer
		bits             uint32
	}{p.bucketCounters, p.groupStarts, lowBits})
	launchBlocks(q, kernelName{rest: "scatter_groups"}, blocks, scatter[groups]{second, p.sorted})
}
