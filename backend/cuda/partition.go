package cuda

import (
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/tiles"
)

const (
	wordBytes  = 4
	entryBytes = 8
)

// partition turns scalars into (bucket, point) entries in order of bucket. See kernels/msm/partition.cuh.
type partition struct {
	msmPlan
	// sorted holds the digits until the second pass overwrites them with the result.
	sorted, grouped               driver.Pointer
	groupCounters, bucketCounters driver.Pointer
	groupStarts, firstTiles       driver.Pointer
}

func newPartition(allocate func(bytes int) driver.Pointer, p msmPlan) partition {
	return partition{
		msmPlan:        p,
		sorted:         allocate(p.entries() * entryBytes),
		grouped:        allocate(p.entries() * entryBytes),
		groupCounters:  allocate(p.groups() * wordBytes),
		bucketCounters: allocate(p.buckets() * wordBytes),
		groupStarts:    allocate((p.groups() + 1) * wordBytes),
		firstTiles:     allocate((p.groups() + 1) * wordBytes),
	}
}

// entryCount is where run leaves the number of non-zero digits. The host never waits for it.
func (p *partition) entryCount() driver.Pointer { return p.groupStarts.Add(p.groups() * wordBytes) }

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
	launch(q, digits, p.points, struct {
		digits, scalars, selection driver.Pointer
		count, width, windows      uint32
		mayNegate                  bool
	}{p.sorted, scalars, selection, uint32(p.points), uint32(p.width), uint32(p.windows), p.scalars.mayNegate})
	lowBits := uint32(p.bucketBits - p.groupBits)

	type windows struct {
		digits                  driver.Pointer
		count, bucketBits, sets uint32
	}
	first := pass[windows]{
		windows{p.sorted, uint32(p.points), uint32(p.bucketBits), uint32(p.sets)}, p.groupCounters, lowBits, uint32(p.groupBits),
	}
	blocks := p.windows * ceilDiv(p.points, tiles.SortEntries)
	q.fill(p.groupCounters, 0, p.groups()*wordBytes)
	launchBlocks(q, kernelName{rest: "count_windows"}, blocks, first)
	launchBlocks(q, kernelName{rest: "scan_groups"}, 1, struct {
		counters, starts, firstTiles driver.Pointer
		count                        uint32
	}{p.groupCounters, p.groupStarts, p.firstTiles, uint32(p.groups())})
	launchBlocks(q, kernelName{rest: "scatter_windows"}, blocks, scatter[windows]{first, p.grouped})

	type groups struct {
		entries, starts, firstTiles driver.Pointer
		count                       uint32
	}
	second := pass[groups]{
		groups{p.grouped, p.groupStarts, p.firstTiles, uint32(p.groups())}, p.bucketCounters, 0, lowBits,
	}
	blocks = p.entries()/tiles.SortEntries + p.groups()
	q.fill(p.bucketCounters, 0, p.buckets()*wordBytes)
	launchBlocks(q, kernelName{rest: "count_groups"}, blocks, second)
	launchBlocks(q, kernelName{rest: "scan_buckets"}, p.groups(), struct {
		counters, starts driver.Pointer
		bits             uint32
	}{p.bucketCounters, p.groupStarts, lowBits})
	launchBlocks(q, kernelName{rest: "scatter_groups"}, blocks, scatter[groups]{second, p.sorted})
}
