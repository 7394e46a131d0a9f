package solver

import (
	"cmp"
	"slices"
)

// This file turns a plan's clusters into tasks, and puts those in order.

const (
	// plannedCores is the size of host that tasks are cut and ranked for. Any other gives the same wires.
	plannedCores = 16
	// minTasksPerEpoch keeps all those cores busy where clusters are joined to share their inversions.
	minTasksPerEpoch = 2 * plannedCores
	// workPerInversion is the work that a task is filled with for each of its phases, so that the
	// inversions take under a tenth of its time.
	workPerInversion = 25_000
)

// pack fills tasks with clusters of one epoch, in order of epoch. It returns each cluster's task.
// A task's rank is its cost so far.
func (p *plan[F]) pack() (taskOf []uint32) {
	epochs := 0
	for _, c := range p.clusters {
		epochs = max(epochs, int(c.epoch)+1)
	}
	taskOf = make([]uint32, len(p.clusters))
	var tasks []task
	for _, members := range groupBy(len(p.clusters), epochs, func(c int) uint32 { return p.clusters[c].epoch }) {
		members = slices.DeleteFunc(members, func(id uint32) bool { return id == 0 || p.clusters[id].parent != id })
		var total uint64
		for _, id := range members {
			total += uint64(p.clusters[id].cost)
		}
		first, phases := len(tasks), uint16(0)
		for _, id := range members {
			c := p.clusters[id]
			// The clusters of a task share the inversion of each phase, so one that has many takes more of them.
			limit := max(taskCost, min(uint64(phases)*workPerInversion, total/minTasksPerEpoch))
			if len(tasks) == first || tasks[len(tasks)-1].rank+uint64(c.cost) > limit {
				tasks, phases = append(tasks, task{}), 0
			}
			tasks[len(tasks)-1].rank += uint64(c.cost)
			taskOf[id], phases = uint32(len(tasks)-1), max(phases, c.phases)
		}
	}
	for id := range p.clusters {
		taskOf[id] = taskOf[p.find(uint32(id))]
	}
	p.program.tasks = tasks
	return taskOf
}

// rank links each task to those that need it, and turns its cost into the time that a solve needs from
// the task's start on. That is the longer of two: the longest path through its successors, so that chains
// and slow hints start early, and the work of all later wires on all cores, so that wires are otherwise
// finished in their order and can be summed while the solve goes on.
func (p *plan[F]) rank(needs [][]uint32) {
	tasks, wires := p.program.tasks, uint32(p.system.Wires)
	var total uint64
	for _, t := range tasks {
		total += t.rank
	}
	perWire := float64(total) / plannedCores / float64(wires)
	for id := len(tasks) - 1; id >= 0; id-- {
		t := &tasks[id]
		longest := uint64(perWire * float64(wires-t.firstWire))
		for _, successor := range t.successors {
			longest = max(longest, tasks[successor].rank)
		}
		t.rank += longest
		for _, needed := range needs[id] {
			tasks[needed].successors = append(tasks[needed].successors, uint32(id))
		}
	}
}

func inWireOrder(tasks []task) []uint32 {
	order := make([]uint32, len(tasks))
	for id := range order {
		order[id] = uint32(id)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Compare(tasks[a].firstWire, tasks[b].firstWire) })
	return order
}

// groupBy sorts the numbers below n into groups, each in ascending order.
func groupBy(n, groups int, group func(int) uint32) [][]uint32 {
	sizes := make([]int, groups)
	for i := range n {
		sizes[group(i)]++
	}
	members, all := make([][]uint32, groups), make([]uint32, n)
	for g, size := range sizes {
		members[g], all = all[:0:size], all[size:]
	}
	for i := range n {
		g := group(i)
		members[g] = append(members[g], uint32(i))
	}
	return members
}
