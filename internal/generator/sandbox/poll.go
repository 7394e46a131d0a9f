package sandbox

import (
	"encoding/binary"
	"slices"
)

// Go can neither stop nor preempt the machine code that wazero makes, so a long run would stall every garbage collection,
// and an endless one the whole process. wazero's own remedy returns to Go in every turn of a loop, and never in a recursion.
//
// So functions and loops start with a poll, which subtracts their cost from a global variable, the fuel. When that runs
// out, the poll refills it and calls exceptionHandler with pollCode. Using that import leaves all function indices as they are.
const (
	// pollCode is none of circom's exception codes.
	pollCode = 0
	// fuel is the cost between two calls of the host. A byte of code costs 1, and a call adds the cost of its function.
	fuel = 1 << 26
	// maxUnpolled is the cost from which a function starts with a poll. Its callers pay for a cheaper one. That takes in
	// circom's field arithmetic, in which a poll at every entry would add up to half of the time.
	maxUnpolled = 1 << 18
	// minLoop is added to the cost of a loop, so that even the shortest calls the host about every millisecond.
	minLoop = 64
	// maxRegion is the cost after which the remaining calls of a function or a loop have a poll each.
	maxRegion = 1 << 30
)

// The encodings that the rewriter tells apart.
const (
	typeI32    = 0x7f
	typeI64    = 0x7e
	typeEmpty  = 0x40
	mutable    = 0x01
	opNop      = 0x01
	opBlock    = 0x02
	opLoop     = 0x03
	opIf       = 0x04
	opElse     = 0x05
	opEnd      = 0x0b
	opBr       = 0x0c
	opBrIf     = 0x0d
	opBrTable  = 0x0e
	opReturn   = 0x0f
	opCall     = 0x10
	opIndirect = 0x11
	opDrop     = 0x1a
	opSelect   = 0x1b
	opLocalGet = 0x20
	opLocalTee = 0x22
	opGetFuel  = 0x23 // global.get
	opSetFuel  = 0x24 // global.set
	opI32Load  = 0x28 // The first load or store.
	opStore32  = 0x3e // The last.
	opMemSize  = 0x3f
	opMemGrow  = 0x40
	opI32Const = 0x41
	opI64Const = 0x42
	opI32Eqz   = 0x45 // The first numeric instruction with no immediate operand.
	opI32LtS   = 0x48
	opI32Sub   = 0x6b
	opExtend32 = 0xc4 // The last.
)

// fuelGlobal is a global section that declares the fuel. circom's modules have no global variables, and the rewriter
// refuses code that uses one, so a module cannot refill its own fuel.
var fuelGlobal = []byte{1, typeI32, mutable, opI32Const, 0, opEnd}

// costOffset is where a poll's cost is.
const costOffset = 3

// newPoll returns the code of a poll, with a cost of 0 for setCost to change.
func newPoll(handler int) []byte {
	return slices.Concat(
		[]byte{opGetFuel, 0, opI32Const}, fourBytes(0), []byte{opI32Sub, opSetFuel, 0},
		[]byte{opGetFuel, 0, opI32Const, 0, opI32LtS, opIf, typeEmpty},
		[]byte{opI32Const}, fourBytes(fuel), []byte{opSetFuel, 0},
		[]byte{opI32Const, pollCode, opCall}, binary.AppendUvarint(nil, uint64(handler)),
		[]byte{opEnd},
	)
}

func setCost(poll []byte, cost int) { copy(poll[costOffset:], fourBytes(min(cost, fuel+1))) }

// fourBytes is a number below 2^27 as a signed LEB128 of fixed size.
func fourBytes(n int) []byte {
	return []byte{byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n >> 21)}
}

// poller adds polls to a module's functions, in order.
type poller struct {
	poll []byte
	// costs has what a call of each function so far adds to its caller's cost. It is 0 if the function pays for itself.
	costs []int
}

// addPolls returns the code section with polls. It takes the names of the imported functions.
func addPolls(r *reader, imports []string) []byte {
	handler := slices.Index(imports, exceptionHandler)
	if handler < 0 {
		r.failf("it does not import %s", exceptionHandler)
	}
	p, functions := poller{newPoll(handler), make([]int, len(imports))}, r.count()
	out := binary.AppendUvarint(nil, uint64(functions))
	var body []byte
	for ; functions > 0 && r.err == nil; functions-- {
		function := &reader{rest: r.sized()}
		body = p.appendCode(appendLocals(body[:0], function), function)
		if function.err != nil {
			r.failf("%w", function.err)
		}
		out = appendSized(out, body)
	}
	return out
}

// appendLocals copies the declarations of a function's variables.
func appendLocals(out []byte, r *reader) []byte {
	start, locals := r.rest, 0
	for range r.count() {
		locals += r.number()
		valueType(r)
	}
	if locals > maxLocals {
		r.failf("a function has more than %d variables", maxLocals)
	}
	return append(out, start[:len(start)-len(r.rest)]...)
}

// region is a function or a loop, less the loops inside it.
type region struct {
	poll  int // Its position in the output.
	cost  int
	depth int // How many blocks are open in it.
}

// appendCode copies a function's instructions, and adds polls.
func (p *poller) appendCode(out []byte, r *reader) []byte {
	regions := []region{{poll: len(out)}}
	out = append(out, p.poll...)
	var ended region
	for len(regions) > 0 && r.err == nil {
		start := r.rest
		op := skipInstruction(r)
		instruction := start[:len(start)-len(r.rest)]
		current, cost := &regions[len(regions)-1], p.cost(op, instruction)
		if current.cost += cost; current.cost > maxRegion && cost > len(instruction) {
			out = append(out, p.poll...)
			setCost(out[len(out)-len(p.poll):], cost)
		}
		out = append(out, instruction...)
		switch {
		case op == opBlock || op == opIf:
			current.depth++
		case op == opLoop:
			regions = append(regions, region{poll: len(out), cost: minLoop})
			out = append(out, p.poll...)
		case op == opEnd && current.depth > 0:
			current.depth--
		case op == opEnd:
			ended, regions = *current, regions[:len(regions)-1]
			setCost(out[ended.poll:], ended.cost)
		}
	}
	if len(r.rest) > 0 {
		r.failf("a function has code after its end")
	}
	if ended.cost >= maxUnpolled {
		p.costs = append(p.costs, 0)
		return out
	}
	p.costs = append(p.costs, ended.cost)
	return slices.Delete(out, ended.poll, ended.poll+len(p.poll))
}

// cost is that of one instruction. Every recursion has a call of a function that is not known yet, and so has a poll.
func (p *poller) cost(op byte, instruction []byte) int {
	if op == opCall && len(instruction) > 1 {
		if callee, _ := binary.Uvarint(instruction[1:]); callee < uint64(len(p.costs)) {
			return len(instruction) + p.costs[callee]
		}
	}
	if op == opCall || op == opIndirect || op == opMemGrow {
		return maxUnpolled
	}
	return len(instruction)
}

// skipInstruction consumes an instruction and returns its opcode.
func skipInstruction(r *reader) byte {
	op := r.byte()
	switch {
	case op >= opI32Eqz && op <= opExtend32, op <= opNop, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == opSelect:
	case op >= opLocalGet && op <= opLocalTee, op == opCall, op == opBr, op == opBrIf, op == opMemSize, op == opMemGrow:
		r.number()
	case op == opI32Const, op == opI64Const:
		r.skipSigned()
	case op >= opI32Load && op <= opStore32, op == opIndirect:
		r.number()
		r.number()
	case op >= opBlock && op <= opIf:
		if result := r.byte(); result != typeEmpty && result != typeI32 && result != typeI64 {
			r.failf("it has a block of type %#x, which circom does not write", result)
		}
	case op == opBrTable:
		for range r.count() + 1 {
			r.number()
		}
	default:
		r.failf("it has the instruction %#x, which circom does not write", op)
	}
	return op
}
