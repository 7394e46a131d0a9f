package solver

import (
	"fmt"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

const (
	// stride is the distance between those inputs of a wide hint whose offsets are stored. Reading from
	// any other skips fewer than this many.
	stride = 256
	// readGrain is the number of inputs that a core evaluates at a time.
	readGrain = 32 * stride
)

// wideInput is the inputs of a hint that may have millions, read straight from gnark's call data.
type wideInput[F comparable] struct {
	run *run[F]
	wideCall
}

func (p *program[F]) newWideCall(data []uint32) wideCall {
	return wideCall{data, p.offsets(data, circuit.HintInputs, data[2], stride)}
}

// offsets returns the offset in data of every so many expressions of the list at first. It panics on a
// term out of range, which only a damaged cache has.
func (p *program[F]) offsets(data []uint32, first, count, every uint32) (offsets []uint32) {
	list := data[first:]
	for i := range count {
		if i%every == 0 {
			offsets = append(offsets, uint32(len(data)-len(list)))
		}
		var e expression
		e, list = circuit.NextExpression(list)
		for _, t := range e {
			if int(t.CID) >= len(p.Coefficients) || int(t.VID) >= p.Wires && !t.IsConstant() {
				panic(fmt.Sprintf("a term has wire %d and coefficient %d", t.VID, t.CID))
			}
		}
	}
	return offsets
}

func (in wideInput[F]) len() int { return int(in.data[2]) }

// from returns the list of inputs from first on.
func (in wideInput[F]) from(first int) []uint32 {
	return skip(in.data[in.offsets[first/stride]:], first%stride)
}

// read evaluates the inputs from first on, until values is full.
func (in wideInput[F]) read(values []F, first int) {
	list, scratch := in.from(first), make([]F, 1)
	defer clear(scratch)
	for i := range values {
		var e expression
		e, list = circuit.NextExpression(list)
		in.run.Evaluate(&values[i], &scratch[0], e, in.run.wires)
	}
}

// readWords is read for words. It fails at the first value that has none.
func (in wideInput[F]) readWords(values []word, first int) bool {
	r, list, scratch := in.run, in.from(first), make([]F, 2)
	defer clear(scratch)
	for i := range values {
		// Most inputs are one wire as it is.
		if len(list) > 2 && list[0] == 1 && list[1] == constraint.CoeffIdOne && int(list[2]) < len(r.wireWords) {
			if values[i] = r.wireWords[list[2]]; values[i] != noWord {
				list = list[3:]
				continue
			}
		}
		var e expression
		e, list = circuit.NextExpression(list)
		if value, exact := r.evaluateWords(e); exact {
			values[i] = wordOf(value)
			continue
		}
		r.Evaluate(&scratch[0], &scratch[1], e, r.wires)
		if values[i] = r.convert.narrow(&scratch[0], &scratch[1]); values[i] == noWord {
			return false
		}
	}
	return true
}

// gatherWide is gatherIntegers for a wide call, on all cores.
func (m *machine[F]) gatherWide(call wideCall) []F {
	s, in := &m.hints, wideInput[F]{m.run, call}
	s.inputs = resize(s.inputs, in.len())
	parallel.Among(m.workers, in.len(), readGrain, func(_, begin, end int) {
		in.read(s.inputs[begin:end], begin)
		m.Field.Integers(s.inputs[begin:end], s.inputs[begin:end])
	})
	return s.inputs
}
