package graph

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
)

// The kinds of node, by their field numbers.
const (
	inputNode = iota + 1
	constantNode
	unaryNode
	binaryNode
	selectNode
)

// identity is the number of the unary operator that returns its operand.
const identity = 1

var unaryOperators = map[uint64]field.Op{0: field.Neg, 2: field.Lnot, 3: field.Bnot, 4: field.Sqrt}

// nodesPerCheck is how many nodes are read between two looks at the context.
const nodesPerCheck = 1 << 16

// Compile turns the graph into a program. f is the field of its prime.
func (g *Graph) Compile(ctx context.Context, f *field.Field) (*program.Program, error) {
	var err error
	c := compiler{reader: reader{g.nodes, &err}, graph: g, builder: program.NewBuilder(f, g.InputCount)}
	for i := range g.nodeCount {
		if i%nodesPerCheck == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		value := c.node(c.take(c.varint()))
		if err != nil {
			return nil, damaged(fmt.Errorf("node %d: %w", i, err))
		}
		c.values = append(c.values, value)
	}
	if len(c.rest) > 0 {
		return nil, damaged(fmt.Errorf("it has more than the %d nodes that it claims", g.nodeCount))
	}
	wires := make([]program.Value, len(g.wires))
	for i, node := range g.wires {
		wires[i] = c.values[node]
	}
	return c.builder.Finish(ctx, wires)
}

type compiler struct {
	reader
	graph   *Graph
	builder *program.Builder
	values  []program.Value // Of the nodes so far.
}

// node adds a node to the program. After an error its result has no meaning.
func (c *compiler) node(message reader) program.Value {
	var kind uint64
	for i, v := range message.fields() {
		kind, message = i, v.bytes
	}
	if kind == constantNode {
		return c.constant(message)
	}
	numbers := message.numbers()
	op, operands := numbers[0], numbers[1:]
	unary, isUnary := unaryOperators[op]
	switch {
	case kind == inputNode:
		return c.input(numbers[0])
	case kind == unaryNode && op == identity:
		return c.operand(operands[0])
	case kind == unaryNode && isUnary:
		return c.builder.Apply(unary, c.operand(operands[0]), c.operand(operands[0]))
	case kind == binaryNode && op <= uint64(field.Bxor):
		return c.builder.Apply(field.Op(op), c.operand(operands[0]), c.operand(operands[1]))
	case kind == selectNode && op == 0:
		return c.builder.Select(c.operand(operands[0]), c.operand(operands[1]), c.operand(operands[2]))
	}
	return c.refuse(fmt.Errorf("its kind %d or its operator %d is unknown", kind, op))
}

func (c *compiler) constant(message reader) program.Value {
	var constant field.Element
	for i, v := range message.fields() {
		if i == 1 {
			integer := v.bytes.bigUInt()
			constant = field.FromBig(integer.Mod(integer, c.graph.Prime))
		}
	}
	return c.builder.Constant(constant)
}

func (c *compiler) input(slot uint64) program.Value {
	switch {
	case slot == 0:
		return c.builder.Constant(field.Element{1})
	case slot > uint64(c.graph.InputCount):
		return c.refuse(fmt.Errorf("it reads input %d, of %d", slot, c.graph.InputCount))
	}
	return c.builder.Input(int(slot - 1))
}

func (c *compiler) operand(node uint64) program.Value {
	if node >= uint64(len(c.values)) {
		return c.refuse(errors.New("an operand is not an earlier node"))
	}
	return c.values[node]
}

// refuse records an error, and returns a value that is harmless to the builder.
func (c *compiler) refuse(err error) program.Value {
	c.fail(err)
	return c.builder.Constant(field.Element{})
}
