package program

import (
	"context"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
)

// stepID counts from 1.
type stepID uint32

// lowering turns the nodes that are used into steps.
type lowering struct {
	*Builder
	uses     []use
	held     [][forms]stepID // By node.
	literals map[Value]*[forms]stepID
	steps    []step
	operands []stepID
	program  *Program
	ranks    uint32 // How many checks and calls there are so far.

	// Scratch for sums.
	terms, pending []term
	lists          [termKinds][]stepID
}

func (b *Builder) lower(ctx context.Context, wires []Value, p *Program) (*lowering, error) {
	uses, err := b.findUses(ctx, wires)
	if err != nil {
		return nil, err
	}
	l := &lowering{
		Builder: b, uses: uses, held: make([][forms]stepID, b.count), literals: map[Value]*[forms]stepID{},
		steps: append(make([]step, 0, 2*len(wires)), step{op: given}), program: p,
	}
	// A node's first wire is written as soon as the node is computed, while its value is in the cache.
	firstWire := make([]uint32, b.count)
	for i, v := range wires {
		if !v.IsSmall() && firstWire[v] == 0 {
			firstWire[v] = uint32(i)
		}
	}
	for v := Value(1); int(v) < len(uses); v++ { // Sums add constants to the graph.
		if v%nodesPerPoll == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if n := b.node(v); uses[v] == needed && n.kind != kindConstant {
			id := l.compute(n)
			l.held[v][l.steps[id].form] = id
		}
		if firstWire[v] != 0 {
			l.setWire(firstWire[v], v)
		}
	}
	for i, v := range wires {
		if i > 0 && (v.IsSmall() || firstWire[v] != uint32(i)) {
			l.setWire(uint32(i), v)
		}
	}
	l.steps = append(l.steps, step{op: given, operands: uint32(len(l.operands))})
	return l, nil
}

func (l *lowering) emit(op opcode, f form, immediate uint32, operands ...stepID) stepID {
	l.steps = append(l.steps, step{op: op, form: f, immediate: immediate, operands: uint32(len(l.operands))})
	l.operands = append(l.operands, operands...)
	return stepID(len(l.steps) - 1)
}

func (l *lowering) operandsOf(id stepID) []stepID {
	return l.operands[l.steps[id].operands:l.steps[id+1].operands]
}

// setWire has the step that computes a value write the wire itself, where it can.
func (l *lowering) setWire(wire uint32, v Value) {
	id := l.as(asElement, v)
	if s := l.steps[id]; s.op == given || s.slot != 0 {
		id = l.emit(wideCopy, asElement, 0, id)
	}
	l.steps[id].slot = wire
}

// as returns the step that has a value in the given form. Only a word can be had as a word.
func (l *lowering) as(f form, v Value) stepID {
	if v == Undefined || l.IsConstant(v) {
		return l.literal(f, v)
	}
	held := &l.held[v]
	switch {
	case held[f] != 0:
	case f == asElement && held[asWord] != 0:
		held[f] = l.emit(wordToElement, f, 0, held[asWord])
	case f == asElement:
		held[f] = l.emit(integerToElement, f, 0, held[asInteger])
	case held[asWord] != 0:
		held[f] = l.emit(wordToInteger, f, 0, held[asWord])
	default:
		held[f] = l.emit(elementToInteger, f, 0, held[asElement])
	}
	return held[f]
}

func (l *lowering) literal(f form, v Value) stepID {
	held := l.literals[v]
	if held == nil {
		held = new([forms]stepID)
		l.literals[v] = held
	}
	if held[f] != 0 {
		return held[f]
	}
	p := l.program
	x, defined := l.Known(v)
	if !defined {
		x = bytecode.Undefined
	} else if f == asElement {
		l.field.ToMontgomery(&x, &x)
	}
	if f == asWord {
		held[f], p.words = l.emit(given, f, uint32(len(p.words))), append(p.words, l.interval(v).low)
	} else {
		held[f], p.constants = l.emit(given, f, uint32(p.inputs+len(p.constants))), append(p.constants, x)
	}
	return held[f]
}

// commonForm is for an operation that works on elements and on integers alike. It needs the fewest conversions.
func (l *lowering) commonForm(x, y Value) form {
	isCheap := func(f form, v Value) bool { return l.IsConstant(v) || l.held[v][f] != 0 || l.held[v][asWord] != 0 }
	if isCheap(asInteger, x) && isCheap(asInteger, y) && (!isCheap(asElement, x) || !isCheap(asElement, y)) {
		return asInteger
	}
	return asElement
}

// compute emits a node's steps, and returns the last. That gives a word if the node is one.
func (l *lowering) compute(n *node) stepID {
	switch n.kind {
	case kindInput:
		return l.emit(given, asInteger, uint32(n.x))
	case kindBits:
		return l.extract(n)
	case kindGate:
		o, _ := n.operandsOf()
		return l.emit(wordGate, asWord, uint32(mask(n.values)), l.as(asWord, o[0]), l.as(asWord, o[1]), l.as(asWord, o[2]))
	case kindInverse:
		return l.emit(elementInverse, asElement, 0, l.as(asElement, n.x))
	case kindSelect:
		if n.isWord() {
			return l.emit(wordSelect, asWord, 0, l.as(asWord, n.x), l.as(asWord, n.y), l.as(asWord, n.z))
		}
		return l.choose(l.commonForm(n.y, n.z), n.x, n.y, n.z)
	case kindCheck, kindCall:
		return l.effect(n)
	case kindResult:
		return l.emit(result, asInteger, uint32(n.y), l.held[n.x][asWord])
	}
	if l.isLinear(n) {
		return l.sum(n)
	}
	return l.operator(n)
}

func (l *lowering) choose(f form, condition, x, y Value) stepID {
	return l.emit(wideSelect, f, 0, l.as(asWord, condition), l.as(f, x), l.as(f, y))
}

func (l *lowering) extract(n *node) stepID {
	switch where := bitField(int(n.y), int(n.z)); {
	case l.interval(n.x).isNatural():
		return l.emit(wordField, asWord, where, l.as(asWord, n.x))
	case n.isWord():
		return l.emit(integerField, asWord, where, l.as(asInteger, n.x))
	default:
		return l.emit(wideField, asInteger, where, l.as(asInteger, n.x))
	}
}

func (l *lowering) operator(n *node) stepID {
	x, y := l.interval(n.x), l.interval(n.y)
	switch {
	case n.kind == field.Mul && n.isWord():
		return l.emit(wordProduct, asWord, 0, l.as(asWord, n.x), l.as(asWord, n.y))
	case n.kind == field.Mul && x == bit:
		return l.choose(asElement, n.x, n.y, Zero)
	case n.kind == field.Mul && y == bit:
		return l.choose(asElement, n.y, n.x, Zero)
	case n.kind == field.Mul:
		return l.emit(elementProduct, asElement, 0, l.as(asElement, n.x), l.as(asElement, n.y))
	case n.kind.IsComparison() && x.isWord() && y.isWord(), n.isWord() && x.isNatural() && y.isNatural():
		return l.emit(wordOperator, asWord, uint32(n.kind), l.as(asWord, n.x), l.as(asWord, n.y))
	case n.kind == field.Eq, n.kind == field.Neq:
		f := l.commonForm(n.x, n.y)
		return l.emit(wideEqual, asWord, uint32(n.kind-field.Eq), l.as(f, n.x), l.as(f, n.y))
	}
	id := l.emit(wideOperator, asInteger, uint32(n.kind), l.as(asInteger, n.x), l.as(asInteger, n.y))
	if n.isWord() {
		return l.emit(integerField, asWord, bitField(0, wordBits), id)
	}
	return id
}

// effect gives a check or a call its rank, which is its place in the order that the .wasm would run them in.
func (l *lowering) effect(n *node) (id stepID) {
	l.ranks++
	if n.kind == kindCheck {
		id = l.emit(check, asWord, l.ranks, l.as(asWord, n.x))
		l.steps[id].slot = uint32(n.y)
		return id
	}
	c := l.calls[n.y]
	operands := append(make([]stepID, 0, 1+len(c.frame)), l.as(asWord, n.x))
	for _, v := range c.frame {
		operands = append(operands, l.as(asInteger, v))
	}
	id = l.emit(call, asWord, uint32(len(operands)), operands...)
	l.steps[id].slot = uint32(len(l.program.calls))
	l.program.calls = append(l.program.calls, callSite{Entry: uint32(c.entry), Results: uint32(c.results), Rank: l.ranks})
	return id
}
