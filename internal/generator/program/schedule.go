package program

import (
	"cmp"
	"slices"
)

const (
	// taskCost is in nanoseconds. Handing a task to another core takes about one microsecond.
	taskCost = 30_000
	// A task takes no more steps once it has had none for this many. Otherwise the end of one independent part
	// of a circuit would share a task with the next part, and one would wait for the other.
	staleAfter = 1 << 14
)

// cluster is a task while it is being filled. It depends only on clusters of lower levels.
type cluster struct {
	level, cost int
	steps       int
	last        stepID
}

// clusters go through the steps in order. A step joins the task that has its latest operands if that has room,
// and otherwise one of the next level. So a chain is cut into consecutive tasks, and chains that are independent
// share few. The result has the cluster of each step, and cluster 0 has those that are given.
func (l *lowering) clusters() (of []int32, clusters []cluster) {
	of, clusters = make([]int32, len(l.steps)), []cluster{{}}
	open := []int32{0} // By level: the cluster that still takes steps, or 0.
	hasRoom := func(c int32, id stepID) bool {
		return c != 0 && clusters[c].cost < taskCost && id-clusters[c].last < staleAfter
	}
	for id := stepID(1); int(id) < len(l.steps); id++ {
		s := &l.steps[id]
		if s.op == given {
			continue
		}
		operands := l.operandsOf(id)
		latest, alone := int32(0), true
		for _, operand := range operands {
			if c := of[operand]; clusters[c].level > clusters[latest].level {
				latest, alone = c, true
			} else if c != latest && clusters[c].level == clusters[latest].level {
				alone = false
			}
		}
		chosen, level := latest, clusters[latest].level+1
		// A result is read from the interpreter that ran its call. A call may be long, so nothing else waits in its task.
		if s.op != result && (s.op == call || !alone || !hasRoom(latest, id)) {
			if level == len(open) {
				open = append(open, 0)
			}
			if chosen = open[level]; s.op == call || !hasRoom(chosen, id) {
				chosen, clusters = int32(len(clusters)), append(clusters, cluster{level: level})
				if s.op != call {
					open[level] = chosen
				}
			}
		}
		c := &clusters[chosen]
		of[id], c.cost, c.steps, c.last = chosen, c.cost+s.cost(len(operands)), c.steps+1, id
	}
	return of, clusters
}

// schedule returns the steps of each task, and sets the program's dependencies between tasks. Tasks come after
// those that they wait for.
func (l *lowering) schedule() [][]stepID {
	of, clusters := l.clusters()
	order := make([]int, len(clusters)-1)
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(clusters[a].level, clusters[b].level) })
	tasks, taskOf, all := make([][]stepID, len(order)), make([]int, len(clusters)), make([]stepID, len(l.steps))
	for task, c := range order {
		n := clusters[c].steps
		taskOf[c], tasks[task], all = task, all[:0:n], all[n:]
	}
	for id, c := range of {
		if c != 0 {
			tasks[taskOf[c]] = append(tasks[taskOf[c]], stepID(id))
		}
	}

	successors := make([][]uint32, len(tasks))
	seenBy := make([]int, len(clusters))
	for task, c := range order {
		seenBy[0], seenBy[c] = c, c
		for _, id := range tasks[task] {
			for _, operand := range l.operandsOf(id) {
				if from := of[operand]; seenBy[from] != c {
					seenBy[from] = c
					successors[taskOf[from]] = append(successors[taskOf[from]], uint32(task))
				}
			}
		}
	}
	l.program.setSuccessors(successors, func(task int) int { return clusters[order[task]].cost })
	return tasks
}

// setSuccessors lists first the successor with the longest way to the end, since a worker goes on with that one.
func (p *Program) setSuccessors(successors [][]uint32, cost func(task int) int) {
	remaining := make([]int, len(successors))
	total, longest := 0, 1
	for task := len(successors) - 1; task >= 0; task-- {
		next := successors[task]
		slices.SortStableFunc(next, func(a, b uint32) int { return cmp.Compare(remaining[b], remaining[a]) })
		if remaining[task] = cost(task); len(next) > 0 {
			remaining[task] += remaining[next[0]]
		}
		total, longest = total+cost(task), max(longest, remaining[task])
	}
	// The work is uneven in time, so twice the mean number of tasks that can run beside the longest chain.
	p.parallelism = 1 + max(2*(total-longest)/longest, 0)
	p.tasks = make([]task, len(successors)+1)
	for task, next := range successors {
		p.successors = append(p.successors, next...)
		p.tasks[task+1].Successors = uint32(len(p.successors))
	}
}
