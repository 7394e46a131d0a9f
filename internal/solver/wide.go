package solver

import (
	"fmt"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/parallel"
)

// stride is the number of a wide hint's inputs between two whose offsets are known.
const stride = 256

// wideInput is the inputs of a hint that may have millions, read straight from gnark's call data.
type wideInput[F comparable] struct {
	run *run[F]
	wideCall
}

func (p *program[F]) newWideCall(data []uint32) wideCall {
	return wideCall{data, p.places(data, circuit.HintInputs, data[2], stride)}
}

// places returns the place of every so many expressions of a list. It panics on a term out of range.
func (p *program[F]) places(data []uint32, first, count, every uint32) (places []uint32) {
	list := data[first:]
	for i := range count {
		if i%every == 0 {
			places = append(places, uint32(len(data)-len(list)))
		}
		var e expression
		e, list = circuit.NextExpression(list)
		for _, t := range e {
			if int(t.CID) >= len(p.Coefficients) || int(t.VID) >= p.Wires && !t.IsConstant() {
				panic(fmt.Sprintf("a term has wire %d and coefficient %d", t.VID, t.CID))
			}
		}
	}
	return places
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
	parallel.Among(in.run.workers, len(values), 32*stride, func(_, begin, end int) {
		in.read(values[begin:end], first+begin, new(F))
	})
}

func (m *machine[F]) callWide(h *boundHint[F], in wideInput[F], outputs []F) (err error) {
	if h.id == circuit.CommitmentHint {
		index, _ := m.CommitmentOf(int(in.data[len(in.data)-2]))
		outputs[0], err = commitTo(m.System, index, m.wires, m.commit)
		return err
	}
	if h.stock && h.name == countHint && m.count(in, outputs) {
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
