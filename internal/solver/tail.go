package solver

import (
	"context"
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Tail is the wires after the last commitment that a back end can solve from the circuit's matrices, in a few
// large batches. It is mostly the quotients and sums of lookup arguments. No hint and no other wire needs them.
type Tail[F comparable] struct {
	Batches []sparse.Batch
	// Known covers all other wires. It leaves out only the tail's long runs.
	Known []Span
	// Solve writes the tail on the host, into wires that are otherwise complete.
	Solve func(ctx context.Context, wires []F) error
}

// Span is the wires [Begin, End).
type Span struct{ Begin, End uint32 }

const (
	// defaultMinTail is the fewest wires that take the host's cores longer than a card takes for its launches.
	defaultMinTail = 1 << 16
	// firstStageShare is the part of that minimum which the tail's first stage must have. Smaller stages
	// before it, such as the hash that derives further challenges, stay on the host.
	firstStageShare = 64
	// maxTailHeight is the most stages. Each takes up to five launches.
	maxTailHeight = 32
	// onHost is the height of a node that cannot be in the tail.
	onHost = maxTailHeight + 1
	// maxTailTerms is the longest row of a tail, since one thread of a card adds it up. gnark cuts sums shorter.
	maxTailTerms = 2048
	// minSkippedWires is the shortest run that is worth a separate upload after it: 1 MiB on BN254.
	minSkippedWires = 1 << 15
)

// tailPlan is a program's Tail, without its function.
type tailPlan struct {
	batches []sparse.Batch
	known   []Span
}

// splitTail moves the tail's nodes to clusters of their own, in epochs after all others. It returns the first of
// those clusters, or 0 where the tail would have fewer than minWires.
func (p *plan[F]) splitTail(minWires int) (firstCluster uint32) {
	if len(p.system.Commitments) == 0 {
		return 0
	}
	var challenge uint32
	for _, c := range p.system.Commitments {
		challenge = max(challenge, uint32(c.CommitmentIndex))
	}
	first := slices.IndexFunc(p.nodes, func(n node) bool { return n.output > challenge })
	if first < 0 {
		return 0
	}
	nodes := p.nodes[first:]
	chains := p.findChains(nodes)
	heights, sizes := p.heights(nodes, challenge, chains)
	top, wires := maxTailHeight, 0
	for top > 0 && sizes[top] <= minWires/firstStageShare {
		top--
	}
	for _, size := range sizes[:top+1] {
		wires += size
	}
	if wires < minWires {
		return 0
	}

	firstCluster, epoch := uint32(len(p.clusters)), uint32(0)
	for _, c := range p.clusters {
		epoch = max(epoch, c.epoch)
	}
	for _, stage := range slices.Backward(groupBy(len(nodes), onHost+1, func(i int) uint32 { return uint32(heights[i]) })[1 : top+1]) {
		epoch++
		p.addStage(nodes, p.addRunningSums(nodes, stage, epoch, chains), epoch)
	}
	p.freeEmptyClusters()
	p.program.tail.known = p.knownSpans(firstCluster)
	return firstCluster
}

// heights gives each node one more than the highest node that reads it, and counts the wires at each height. The
// links of a chain of sums may share a height, and the chain is cut where they do not.
func (p *plan[F]) heights(nodes []node, challenge uint32, chains chains) (heights []uint8, sizes [onHost + 1]int) {
	heights, readAt := make([]uint8, len(nodes)), make([]uint8, p.system.Wires)
	for wire := range p.program.logged {
		readAt[wire] = onHost
	}
	parallel.Ranges(len(nodes), partGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			if nodes[i].output <= challenge || !p.define(&nodes[i], func(sparse.Side, sparse.Definition) {}) {
				heights[i] = onHost
			}
		}
	})
	for i := len(nodes) - 1; i >= 0; i-- {
		n := &nodes[i]
		if heights[i] != onHost {
			outputs := readAt[n.output:][:max(n.count, 1)]
			heights[i] = min(slices.Max(outputs)+1, onHost)
			sizes[heights[i]] += len(outputs)
		}
		previous, continues := uint32(0), false
		if n.kind == product {
			if next, isLinked := chains.next[n.output]; isLinked && (heights[i] == onHost || heights[i] != heights[next]) {
				chains.cut(n.output, nodes[next].output)
			}
			previous, continues = chains.previous[n.output]
		}
		for input := range n.inputs(p.core) {
			for _, t := range input {
				if continues && t.VID == previous && heights[i] != onHost {
					readAt[t.VID] = max(readAt[t.VID], heights[i]-1)
				} else if !t.IsConstant() {
					readAt[t.VID] = max(readAt[t.VID], heights[i])
				}
			}
		}
	}
	return heights, sizes
}

// partGrain is the number of nodes that a core looks at at a time. A node may have a thousand inputs.
const partGrain = 256

// define yields the row that defines each of a node's wires, and fails where one has none that a back end can solve.
func (p *plan[F]) define(n *node, yield func(sparse.Side, sparse.Definition)) bool {
	if n.kind == product || n.kind == quotient {
		row := sides(circuit.CallData(p.core, n.instruction))
		side, at := findWire(row, n.output)
		yield(sparse.Side(side), sparse.Definition{Row: p.core.Instructions[n.instruction].ConstraintOffset, Column: n.output})
		return row[side][at].CID == constraint.CoeffIdOne && len(row[0])+len(row[1])+len(row[2]) <= maxTailTerms
	}
	if n.kind != inverses {
		return false
	}
	// gnark follows a batch inversion with a row inverse·input = 1 for each of its inputs.
	wire, next := n.output, int(n.instruction)+1+int(n.output-p.core.Instructions[n.instruction].WireOffset)
	for input := range n.inputs(p.core) {
		if next >= len(p.core.Instructions) || len(input) > maxTailTerms {
			return false
		}
		packed := p.core.Instructions[next]
		if circuit.KindOf(p.core.Blueprints[packed.BlueprintID]) != circuit.Row {
			return false
		}
		row, side := sides(circuit.CallData(p.core, uint32(next))), sparse.InA
		if !isWire(row[0], wire) {
			side = sparse.InB
		}
		if !isWire(row[side], wire) || !slices.Equal(row[1-side], input) || !isWire(row[2], 0) {
			return false
		}
		yield(side, sparse.Definition{Row: packed.ConstraintOffset, Column: wire})
		wire, next = wire+1, next+1
	}
	return true
}

func isWire(e expression, wire uint32) bool {
	return len(e) == 1 && e[0] == constraint.Term{CID: constraint.CoeffIdOne, VID: wire}
}

// addStage takes nodes that do not depend on each other. They become batches, and clusters for the host.
func (p *plan[F]) addStage(nodes []node, stage []uint32, epoch uint32) {
	var bySide [3][]sparse.Definition
	for _, i := range stage {
		n, cost := &nodes[i], uint32(0)
		for input := range n.inputs(p.core) {
			cost += uint32(len(input)) * termCost
		}
		if last := &p.clusters[len(p.clusters)-1]; last.epoch != epoch || last.cost+cost > taskCost {
			p.clusters = append(p.clusters, cluster{parent: uint32(len(p.clusters)), epoch: epoch})
		}
		n.cluster, n.phase = uint32(len(p.clusters)-1), 0
		p.define(n, func(side sparse.Side, d sparse.Definition) {
			bySide[side] = append(bySide[side], d)
			p.wires[d.Column].cluster = n.cluster
			cost += inverseCost
		})
		p.clusters[n.cluster].cost += cost
	}
	for side, definitions := range bySide {
		if len(definitions) > 0 {
			p.program.tail.batches = append(p.program.tail.batches, sparse.Batch{Side: sparse.Side(side), Definitions: definitions})
		}
	}
}

// freeEmptyClusters takes the cost off those whose nodes have all moved, so that they fill no tasks.
func (p *plan[F]) freeEmptyClusters() {
	hasNodes := make([]bool, len(p.clusters))
	for _, n := range p.nodes {
		hasNodes[p.find(n.cluster)] = true
	}
	for id, has := range hasNodes {
		if !has {
			p.clusters[id].cost, p.clusters[id].phases = 0, 0
		}
	}
}

func (p *plan[F]) knownSpans(firstTailCluster uint32) []Span {
	spans := []Span{{}}
	for wire, o := range p.wires {
		if o.cluster >= firstTailCluster {
			continue
		}
		if uint32(wire)-spans[len(spans)-1].End >= minSkippedWires {
			spans = append(spans, Span{Begin: uint32(wire)})
		}
		spans[len(spans)-1].End = uint32(wire) + 1
	}
	return spans
}
