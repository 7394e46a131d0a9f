package program

const (
	// taskCost is in nanoseconds. Handing a task to another core takes about one microsecond.
	taskCost = 30_000
	// A task takes no more steps once it has had none for this many. Otherwise the end of one independent part
	// of a circuit would share a task with the next part, and one would wait for the other.
	staleAfter = 1 << 14

	// inversionCost is that of the one inversion of a task.
	inversionCost = 1200
	// Chains of divisions share their tasks, however far apart they are, until a task has this many inverses. Then
	// the shared inversion costs about as much as the three products of each, and more tasks use more cores.
	sharedInverses = 24
)

// cluster is a task while it is being filled. It depends only on clusters of lower levels.
type cluster struct {
	level, cost     int
	steps, inverses int
	last            stepID
}

// clustering goes through the steps in order. A step joins the task that has its latest operands if that has room,
// and otherwise one of the next level. So a chain is cut into consecutive tasks, and chains that are independent
// share few.
type clustering struct {
	*lowering
	clusters []cluster // The first has the steps that are given.
	of       []int32   // By step.
	open     []int32   // By level: the cluster that takes steps which have no other, or 0.
}

func (l *lowering) cluster() *clustering {
	c := &clustering{lowering: l, clusters: []cluster{{}}, of: make([]int32, len(l.steps)), open: []int32{0}}
	for id := stepID(1); int(id) < len(l.steps); id++ {
		s := &l.steps[id]
		if s.op == given {
			continue
		}
		c.of[id] = c.choose(id)
		chosen := &c.clusters[c.of[id]]
		chosen.cost, chosen.steps, chosen.last = chosen.cost+s.cost(len(l.operandsOf(id))), chosen.steps+1, id
		if s.op == elementInverse {
			if chosen.inverses++; chosen.inverses == 1 {
				chosen.cost += inversionCost
			}
		}
	}
	return c
}

// latest returns the cluster of the highest level among a step's operands. The step cannot join it if that level
// has another of its operands, or if one is an inverse, which is not known until its task ends.
func (c *clustering) latest(id stepID) (latest int32, shared, afterInverse bool) {
	for _, operand := range c.operandsOf(id) {
		from, isInverse := c.of[operand], c.steps[operand].op == elementInverse
		switch level := c.clusters[from].level; {
		case level > c.clusters[latest].level:
			latest, shared, afterInverse = from, false, isInverse
		case level == c.clusters[latest].level:
			shared, afterInverse = shared || from != latest, afterInverse || isInverse
		}
	}
	return latest, shared, afterInverse
}

func (c *clustering) choose(id stepID) int32 {
	latest, shared, afterInverse := c.latest(id)
	level := c.clusters[latest].level + 1
	if level == len(c.open) {
		c.open = append(c.open, 0)
	}
	hasRoom := func(i int32) bool { return i != 0 && c.clusters[i].cost < taskCost }
	isRecent := func(i int32) bool { return id-c.clusters[i].last < staleAfter }
	switch op, next := c.steps[id].op, c.open[level]; {
	case op == result: // It is read from the interpreter that ran its call.
		return latest
	case op == call: // It may be long, so nothing else waits in its task.
		return c.start(level)
	case !shared && !afterInverse && hasRoom(latest) && isRecent(latest):
		return latest
	case hasRoom(next) && (isRecent(next) || afterInverse && c.clusters[next].inverses < sharedInverses):
		return next
	}
	c.open[level] = c.start(level)
	return c.open[level]
}

func (c *clustering) start(level int) int32 {
	c.clusters = append(c.clusters, cluster{level: level})
	return int32(len(c.clusters) - 1)
}
