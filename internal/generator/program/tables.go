package program

import (
	"slices"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// table gives a value for each setting of up to three bits. Circuits write logic as arithmetic, such as
// a + b - 2ab, whose interval would be [-2, 2] and would grow with each gate. Its table shows that it is a bit.
type table struct {
	variables [3]Value // Undefined where there are fewer, and in all places for a node with no table.
	values    [8]int8  // Variable i is bit i of the index.
}

// variableSettings has, for each variable, a bit for each index at which it is set.
var variableSettings = [3]uint8{0b10101010, 0b11001100, 0b11110000}

// tableOf treats a bit as a variable, even if it is a gate.
func (b *Builder) tableOf(v Value) (t table, ok bool) {
	if v.IsSmall() {
		k := int8(v.Int())
		return table{values: [8]int8{k, k, k, k, k, k, k, k}}, int32(k) == v.Int()
	}
	n := b.node(v)
	if n.interval == bit {
		return table{variables: [3]Value{v}, values: [8]int8{0, 1, 0, 1, 0, 1, 0, 1}}, true
	}
	return n.table, n.variables[0] != Undefined
}

// scope is the variables of two tables. Some may be gates on the others, as b·c is beside b and c.
type scope struct {
	variables [6]Value
	settings  [6]uint8
	count     int
}

func (s *scope) find(v Value) int { return slices.Index(s.variables[:s.count], v) }

func (s *scope) hasAll(variables *[3]Value) bool {
	return variables[0] != Undefined && !slices.ContainsFunc(variables[:], func(v Value) bool { return v != Undefined && s.find(v) < 0 })
}

// expand returns a table's values by the indices of the scope.
func (s *scope) expand(t *table) (values [8]int8) {
	var settings [3]uint8
	for i, v := range t.variables {
		if v != Undefined {
			settings[i] = s.settings[s.find(v)]
		}
	}
	for i := range values {
		values[i] = t.values[settings[0]>>i&1|settings[1]>>i&1<<1|settings[2]>>i&1<<2]
	}
	return values
}

// mask packs values that are bits.
func mask(values [8]int8) (set uint8) {
	for i, value := range values {
		set |= uint8(value) << i
	}
	return set
}

// combine returns the table of x op y, and its exact interval.
func (b *Builder) combine(op field.Op, x, y Value) (result table, bounds interval, ok bool) {
	left, hasLeft := b.tableOf(x)
	right, hasRight := b.tableOf(y)
	if !hasLeft || !hasRight {
		return table{}, wide, false
	}
	var s scope
	for _, v := range [...]Value{left.variables[0], left.variables[1], left.variables[2], right.variables[0], right.variables[1], right.variables[2]} {
		if v != Undefined && s.find(v) < 0 {
			s.variables[s.count] = v
			s.count++
		}
	}
	// In this order a gate comes after its variables.
	slices.Sort(s.variables[:s.count])
	free := 0
	for i, v := range s.variables[:s.count] {
		if gate := &b.node(v).table; s.hasAll(&gate.variables) {
			s.settings[i] = mask(s.expand(gate))
		} else if free < len(result.variables) {
			result.variables[free], s.settings[i] = v, variableSettings[free]
			free++
		} else {
			return table{}, wide, false
		}
	}
	xs, ys := s.expand(&left), s.expand(&right)
	bounds = interval{wide.high, wide.low}
	for i := range result.values {
		k, ok := applyWords(op, int64(xs[i]), int64(ys[i]))
		if result.values[i] = int8(k); !ok || int64(int8(k)) != k {
			return table{}, wide, false
		}
		bounds = bounds.union(interval{k, k})
	}
	return result, bounds, true
}
