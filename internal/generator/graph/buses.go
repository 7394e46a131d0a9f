package graph

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gnitro/gnitro/internal/generator/inputs"
)

const (
	// maxSignals and maxNameBytes bound the names of all the parts of the input buses, of which a small file can describe very many.
	maxSignals   = 1 << 20
	maxNameBytes = 64 << 20
	// maxBusDepth bounds the nesting of buses, and so refuses one that contains itself.
	maxBusDepth = 32
	// maxDimensions bounds those of an array.
	maxDimensions = 32
)

var errTooMany = fmt.Errorf("its inputs have more than %d values, or their buses more than %d parts", inputs.MaxValues, maxSignals)

// member is an input of the circuit, or a field of a bus.
type member struct {
	name       string
	offset     int // From the start of the bus.
	dimensions []int
	count      int // The product of the dimensions.
	bus        int // An index into the buses, or notBus.
}

const notBus = -1

// expander names every part of the inputs that input.json can give on its own.
type expander struct {
	*reader
	buses     [][]member
	signals   []inputs.Signal
	nameBytes int
}

// readTypedSignals reads version 002's list of inputs, and its list of the types of buses.
func readTypedSignals(r *reader) []inputs.Signal {
	e := expander{reader: r}
	var members []member
	busOfInput := map[int]string{}
	r.list(func() {
		m := member{name: r.text(), offset: r.integer(), bus: notBus}
		m.dimensions, m.count = r.dimensions()
		if r.littleEndian(1) != 0 {
			busOfInput[len(members)] = r.text()
		}
		members = append(members, m)
	})
	busByName := map[string]int{}
	r.list(func() {
		busByName[r.text()] = len(e.buses)
		e.buses = append(e.buses, r.busFields())
	})
	for i, name := range busOfInput {
		var known bool
		if members[i].bus, known = busByName[name]; !known {
			r.fail(errors.New("an input is a bus of an unknown type"))
		}
	}
	if len(members) > 0 {
		first := slices.MinFunc(members, func(a, b member) int { return a.offset - b.offset })
		e.expandMembers("", members, -first.offset, 0)
	}
	return e.signals
}

func (r *reader) busFields() (fields []member) {
	r.list(func() {
		m := member{name: r.text(), bus: notBus}
		if r.littleEndian(1) != 0 {
			m.bus = r.integer()
		}
		m.offset = r.integer()
		r.integer() // The size of an element, which follows from its type.
		m.dimensions, m.count = r.dimensions()
		fields = append(fields, m)
	})
	return fields
}

func (r *reader) integer() int { return int(r.littleEndian(4)) }

func (r *reader) text() string { return string(r.take(r.littleEndian(4)).rest) }

// list reads a count, and calls item as often.
func (r *reader) list(item func()) {
	for n := r.integer(); n > 0 && *r.err == nil; n-- {
		item()
	}
}

func (r *reader) dimensions() (dimensions []int, count int) {
	count = 1
	r.list(func() {
		dimensions = append(dimensions, r.integer())
		if count *= dimensions[len(dimensions)-1]; count > inputs.MaxValues {
			r.fail(errTooMany)
		} else if len(dimensions) > maxDimensions {
			r.fail(fmt.Errorf("an input has more than %d dimensions", maxDimensions))
		}
	})
	return dimensions, count
}

// expandMembers adds the signals of a bus or of the whole circuit, which starts at an offset. It returns where that ends.
func (e *expander) expandMembers(prefix string, members []member, start, depth int) (end int) {
	end = start
	for i := 0; i < len(members) && *e.err == nil; i++ {
		m := &members[i]
		end = max(end, e.expand(prefix+m.name, m, m.dimensions, start+m.offset, depth))
	}
	return end
}

// expand adds the signals of a member, or of the part of it that has the given dimensions left. It returns where that ends.
func (e *expander) expand(name string, m *member, dimensions []int, start, depth int) (end int) {
	index := len(e.signals)
	e.signals, e.nameBytes = append(e.signals, inputs.Signal{Name: name, Hash: inputs.Hash(name), Offset: start}), e.nameBytes+len(name)
	switch end = start; {
	case len(e.signals) > maxSignals || e.nameBytes > maxNameBytes:
		e.fail(errTooMany)
	case m.bus == notBus:
		end += m.count
	case m.bus >= len(e.buses) || depth == maxBusDepth:
		e.fail(errors.New("a bus contains itself, or one of an unknown type"))
	case len(dimensions) == 0:
		end = e.expandMembers(name+".", e.buses[m.bus], start, depth+1)
	default:
		for i := 0; i < dimensions[0] && *e.err == nil; i++ {
			end = e.expand(name+"["+strconv.Itoa(i)+"]", m, dimensions[1:], end, depth)
		}
	}
	if end > inputs.MaxValues {
		e.fail(errTooMany)
	}
	e.signals[index].Size = end - start
	return end
}
