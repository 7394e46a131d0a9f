package solver

import (
	"fmt"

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

// read evaluates the inputs from first on, until values is full.
func (in wideInput[F]) read(values []F, first int, scratch *F) {
	if len(values) == 0 {
		return
	}
	list := skip(in.data[in.offsets[first/stride]:], first%stride)
	for i := range values {
		var e expression
		e, list = circuit.NextExpression(list)
		in.run.Evaluate(&values[i], scratch, e, in.run.wires)
	}
}

// readAll is read on all the solve's cores.
func (in wideInput[F]) readAll(values []F, first int) {
	parallel.Among(in.run.workers, len(values), readGrain, func(_, begin, end int) {
		in.read(values[begin:end], first+begin, new(F))
	})
}

func (m *machine[F]) callWide(h *boundHint[F], in wideInput[F], outputs []F) (err error) {
	if h.id == circuit.CommitmentHint {
		index, _ := m.CommitmentOf(int(in.data[len(in.data)-2]))
		outputs[0], err = CommitTo(&m.Summary, index, m.wires, m.commit)
		return err
	}
	if h.isGnarks && h.name == countHint && m.count(in, outputs) {
		return nil
	}
	s := &m.hints
	s.wide, s.inputs = resize(s.wide, in.len()), resize(s.inputs, in.len())
	in.readAll(s.wide, 0)
	for i := range s.wide {
		s.inputs[i] = &s.wide[i]
	}
	return m.callOpaque(h, outputs)
}
