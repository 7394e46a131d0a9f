package solver

import (
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
)

// plan groups nodes in one pass over them. Each belongs to a cluster, and each cluster to an epoch.
// A node joins the latest clusters that it reads from, and unites them, if together they stay within
// a task's cost. Otherwise it starts a cluster in the next epoch. So a cluster reads only from itself
// and from earlier epochs: a chain stays in one cluster, independent nodes get their own, and
// there can be no cycle.
type plan[F comparable] struct {
	system  *circuit.System[F]
	core    *constraint.System
	program *program[F]

	nodes      []node
	clusters   []cluster // Cluster 0 is the inputs'.
	wires      []origin
	degrees    degrees
	hasWords   []bool // By page.
	shapeIndex map[shapeKey]uint32
	wideIndex  map[uint32]uint32 // By instruction.

	// latest is the last epoch that the node being added reads from, with the last phase read in it.
	latest origin
	// readClusters are those of that epoch that the node reads from.
	readClusters []uint32
}

const (
	// unsolved is the epoch of a wire that no node has defined yet.
	unsolved = 0
	// given is the epoch of the inputs. Nodes are in later ones.
	given = 1
	// maxClusterCost keeps the cost of a huge hint within 32 bits.
	maxClusterCost = 1 << 30
)

// origin is where, and from which phase on, a value is known.
type origin struct {
	cluster, epoch uint32
	phase          uint16
}

// cluster is a set in a union-find forest.
type cluster struct {
	parent, epoch, cost uint32
	seen                uint32 // The last node whose cost has included this cluster's, counted from 1.
	phases              uint16 // The number of its inversions.
}

func newPlan[F comparable](system *circuit.System[F], core *constraint.System) *plan[F] {
	p := &plan[F]{
		system: system, core: core,
		program:    newProgram(system),
		nodes:      make([]node, 0, min(len(core.Instructions), system.Wires)),
		clusters:   []cluster{{epoch: given}},
		wires:      make([]origin, system.Wires),
		hasWords:   make([]bool, system.Wires/pageWires+1),
		shapeIndex: map[shapeKey]uint32{},
		wideIndex:  map[uint32]uint32{},
	}
	p.program.tables = make([]table, len(core.Blueprints))
	p.degrees = degrees{make([]degree, system.Wires), p.program.coefficientWords}
	for wire := range system.Public + system.Secret {
		p.wires[wire].epoch, p.degrees.ofWire[wire] = given, unknown
	}
	p.degrees.ofWire[0] = digit
	for _, entry := range core.Logs {
		circuit.Format(core, entry, func(e expression) string {
			for _, t := range e {
				if !p.read(t) {
					p.program.logged[t.VID] = 0
				}
			}
			return ""
		})
	}
	p.decode()
	return p
}

// begin starts on a node. read and need then note what it depends on, and add ends it.
func (p *plan[F]) begin() { p.latest, p.readClusters = origin{epoch: given}, p.readClusters[:0] }

// read reports whether a term's value is known by now.
func (p *plan[F]) read(t constraint.Term) bool {
	if t.IsConstant() {
		return true
	}
	o := p.wires[t.VID]
	if o.epoch >= p.latest.epoch && o != p.latest {
		p.need(o)
	}
	return o.epoch != unsolved
}

func (p *plan[F]) need(o origin) {
	switch {
	case o.epoch > p.latest.epoch:
		p.latest, p.readClusters = o, append(p.readClusters[:0], o.cluster)
	case o.epoch == p.latest.epoch:
		p.latest.cluster, p.latest.phase = o.cluster, max(p.latest.phase, o.phase)
		p.readClusters = append(p.readClusters, o.cluster)
	}
}

func (p *plan[F]) find(c uint32) uint32 {
	for p.clusters[c].parent != c {
		p.clusters[c].parent = p.clusters[p.clusters[c].parent].parent
		c = p.clusters[c].parent
	}
	return c
}

// add places a node. The outputs of one that divides are known only in the next phase.
func (p *plan[F]) add(n node, cost, outputs int, divides bool) origin {
	roots, total := p.readClusters[:0], cost
	for _, c := range p.readClusters {
		if root := p.find(c); p.clusters[root].seen != uint32(len(p.nodes)+1) {
			p.clusters[root].seen = uint32(len(p.nodes) + 1)
			total += int(p.clusters[root].cost)
			roots = append(roots, root)
		}
	}
	o := p.latest
	if o.epoch == given || total > taskCost {
		o = origin{cluster: uint32(len(p.clusters)), epoch: o.epoch + 1}
		p.clusters = append(p.clusters, cluster{parent: o.cluster, epoch: o.epoch, cost: uint32(min(cost, maxClusterCost))})
	} else {
		o.cluster = roots[0]
		for _, root := range roots {
			if p.clusters[root].cost > p.clusters[o.cluster].cost {
				o.cluster = root
			}
		}
		for _, root := range roots {
			p.clusters[root].parent = o.cluster
			p.clusters[o.cluster].phases = max(p.clusters[o.cluster].phases, p.clusters[root].phases)
		}
		p.clusters[o.cluster].cost = uint32(total)
	}
	n.cluster, n.phase = o.cluster, o.phase
	p.nodes = append(p.nodes, n)

	if divides {
		o.phase++
		p.clusters[o.cluster].phases = max(p.clusters[o.cluster].phases, o.phase)
	}
	for i := range p.wires[n.output:][:outputs] {
		wire := n.output + uint32(i)
		p.wires[wire] = o
		if _, isLogged := p.program.logged[wire]; isLogged {
			p.program.logged[wire] = n.instruction
		}
	}
	return o
}

// wordPages lists the pages that have a wire which is predicted to be a word, or which a hint or a lookup writes.
func (p *plan[F]) wordPages() (pages []uint32) {
	for wire, d := range p.degrees.ofWire {
		if d.isWord() {
			p.hasWords[wire/pageWires] = true
		}
	}
	for page, hasWords := range p.hasWords {
		if hasWords {
			pages = append(pages, uint32(page))
		}
	}
	return pages
}

// setDegrees gives one to the outputs of a hint or a lookup, which get words wherever they fit.
func (p *plan[F]) setDegrees(first, count uint32, d degree) {
	for wire := first; wire < first+count; wire++ {
		p.degrees.ofWire[wire], p.hasWords[wire/pageWires] = d, true
	}
}
