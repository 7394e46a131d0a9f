package program

import (
	"cmp"
	"slices"
)

// schedule returns the steps of each task, and sets the program's dependencies between tasks. Tasks come after
// those that they wait for.
func (l *lowering) schedule() [][]stepID {
	clustered := l.cluster()
	of, clusters := clustered.of, clustered.clusters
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
