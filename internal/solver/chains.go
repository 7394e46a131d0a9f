package solver

import (
	"slices"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// chains links the sums of a tail. gnark cuts a long sum with a row (terms)·1 = z after every 300 terms. Where a
// circuit adds one term at a time, as the lookup arguments of gnark v0.14 do, each such row has the z of the row
// before it. Thousands of stages are then one batch of running sums.
type chains struct {
	// previous has the wire that a sum adds to, and next the node that adds to it. Both are by the sum's wire.
	previous, next map[uint32]uint32
}

func (c chains) cut(wire, nextWire uint32) {
	delete(c.next, wire)
	delete(c.previous, nextWire)
}

// summedSide returns the side of a row (terms)·1 = z that has the terms. That is B in gnark v0.14, and A since.
func (p *plan[F]) summedSide(n *node) (side sparse.Side, terms expression) {
	if n.kind != product {
		return 0, nil
	}
	switch row := sides(circuit.CallData(p.core, n.instruction)); {
	case !isWire(row[2], n.output):
	case isWire(row[1], 0):
		return sparse.InA, row[0]
	case isWire(row[0], 0):
		return sparse.InB, row[1]
	}
	return 0, nil
}

// findChains links each sum that reads exactly one other of its side, unless that has a successor already.
func (p *plan[F]) findChains(nodes []node) chains {
	c, isSum := chains{map[uint32]uint32{}, map[uint32]uint32{}}, make([][2]bool, p.system.Wires)
	for i := range nodes {
		side, terms := p.summedSide(&nodes[i])
		if terms == nil {
			continue
		}
		readsSum := func(t constraint.Term) bool { return !t.IsConstant() && isSum[t.VID][side] }
		if at := slices.IndexFunc(terms, readsSum); at >= 0 && !slices.ContainsFunc(terms[at+1:], readsSum) {
			previous := terms[at]
			if _, isTaken := c.next[previous.VID]; !isTaken && previous.CID == constraint.CoeffIdOne {
				c.previous[nodes[i].output], c.next[previous.VID] = previous.VID, uint32(i)
			}
		}
		isSum[nodes[i].output][side] = true
	}
	return c
}

// addRunningSums makes batches of a stage's chains, and one cluster for the host. It returns the stage's other nodes.
func (p *plan[F]) addRunningSums(nodes []node, stage []uint32, epoch uint32, c chains) (others []uint32) {
	var sums [2][]sparse.Definition
	id, cost := uint32(len(p.clusters)), 0
	others = stage[:0]
	for _, i := range stage {
		_, continues := c.previous[nodes[i].output]
		_, isContinued := c.next[nodes[i].output]
		if nodes[i].kind != product || !continues && !isContinued {
			others = append(others, i)
			continue
		}
		for flag, more := uint32(0), !continues; more; flag = sparse.Continues {
			n := &nodes[i]
			n.cluster, n.phase, p.wires[n.output].cluster = id, 0, id
			side, terms := p.summedSide(n)
			sums[side] = append(sums[side], sparse.Definition{Row: p.core.Instructions[n.instruction].ConstraintOffset | flag, Column: n.output})
			cost += termCost * len(terms)
			i, more = c.next[n.output]
		}
	}
	if cost > 0 {
		p.clusters = append(p.clusters, cluster{parent: id, epoch: epoch, cost: uint32(min(cost, maxClusterCost))})
	}
	for side, list := range sums {
		if len(list) > 0 {
			p.program.tail.batches = append(p.program.tail.batches, sparse.Batch{Side: sparse.SumsOfA + sparse.Side(side), Definitions: list})
		}
	}
	return others
}
