package program

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// sample is a random graph, with what each of its values should be for some lists of inputs.
type sample struct {
	*Builder
	random *rand.Rand
	inputs [sampleRuns][]field.Element
	values []tracked
	bits   []tracked
}

const (
	sampleRuns   = 6
	sampleInputs = 6
)

type tracked struct {
	Value
	want [sampleRuns]field.Element
}

func newSample(f *field.Field, seed uint64) *sample {
	s := &sample{Builder: NewBuilder(f, sampleInputs), random: rand.New(rand.NewPCG(seed, 0))}
	for i := range sampleInputs {
		input := tracked{Value: s.Input(i)}
		for run := range sampleRuns {
			input.want[run] = s.element()
			s.inputs[run] = append(s.inputs[run], input.want[run])
		}
		s.values = append(s.values, input)
		s.bits = append(s.bits, s.apply(field.Band, input, s.number(1)))
	}
	return s
}

// element is most often small, or next to a power of two, with either sign.
func (s *sample) element() field.Element {
	x := s.field.FromInt(s.random.Int64N(5) - 2)
	switch k := s.random.IntN(s.field.Bits); s.random.IntN(5) {
	case 0:
		return field.Element{s.random.Uint64(), s.random.Uint64(), s.random.Uint64(), s.random.Uint64N(s.field.Modulus[3])}
	case 1:
		return s.field.FromInt(s.random.Int64N(600) - 300)
	case 2:
		k %= 64
		fallthrough
	case 3:
		var power field.Element
		power[k/64] = 1 << (k % 64)
		s.field.Apply([]field.Op{field.Add, field.Add, field.Sub}[s.random.IntN(3)], &x, &x, &power)
	}
	return x
}

func (s *sample) constant(x field.Element) tracked {
	t := tracked{Value: s.Constant(x)}
	for run := range t.want {
		t.want[run] = x
	}
	return t
}

func (s *sample) number(k int) tracked { return s.constant(s.field.FromInt(int64(k))) }

func (s *sample) apply(op field.Op, x, y tracked) tracked {
	t := tracked{Value: s.Apply(op, x.Value, y.Value)}
	for run := range t.want {
		s.field.Apply(op, &t.want[run], &x.want[run], &y.want[run])
	}
	return s.keep(t)
}

func (s *sample) choose(condition, x, y tracked) tracked {
	t := tracked{Value: s.Select(condition.Value, x.Value, y.Value), want: x.want}
	for run := range t.want {
		if condition.want[run].IsZero() {
			t.want[run] = y.want[run]
		}
	}
	return s.keep(t)
}

func (s *sample) keep(t tracked) tracked {
	if s.values = append(s.values, t); s.interval(t.Value) == bit {
		s.bits = append(s.bits, t)
	}
	return t
}

func (s *sample) recent(list []tracked) tracked {
	return list[len(list)-1-s.random.IntN(min(len(list), 12))]
}

func (s *sample) operand() tracked {
	switch s.random.IntN(6) {
	case 0:
		return s.constant(s.element())
	case 1:
		return s.recent(s.bits)
	case 2:
		return s.values[s.random.IntN(len(s.values))]
	}
	return s.recent(s.values)
}

func (s *sample) power(k int) tracked { return s.apply(field.Shl, s.number(1), s.number(k)) }

// grow adds an operator, or one of the patterns that the simplifier looks for, or a near miss of one.
func (s *sample) grow() {
	x, y := s.operand(), s.operand()
	arithmetic := func() field.Op { return []field.Op{field.Add, field.Sub, field.Mul}[s.random.IntN(3)] }
	switch s.random.IntN(12) {
	case 0:
		s.choose(x, y, s.operand())
	case 1: // A word that may be negative.
		masked := s.apply(field.Band, x, s.apply(field.Sub, s.power(s.random.IntN(66)), s.number(1)))
		s.apply(field.Sub, masked, s.number(s.random.IntN(3)))
	case 2: // Logic on bits.
		logic := s.recent(s.bits)
		for range 2 + s.random.IntN(5) {
			term := s.apply(field.Mul, s.recent(s.bits), s.number(s.random.IntN(5)-2))
			logic = s.apply(arithmetic(), logic, s.apply(arithmetic(), term, s.recent(s.bits)))
		}
	case 3: // Bits, and their sum.
		sum, first := s.number(0), s.random.IntN(3)*s.random.IntN(100)
		for i := range []int{3, 8, 70, 256}[s.random.IntN(4)] {
			digit := s.apply(field.Band, s.apply(field.Shr, x, s.number(first+i)), s.number(1))
			sum = s.apply(field.Add, sum, s.apply(field.Mul, digit, s.power(i+s.random.IntN(200)/199)))
		}
		s.apply(field.Eq, sum, x)
	case 4: // IsZero.
		inverse := s.choose(s.apply(field.Neq, x, s.number(0)), s.apply(field.Div, s.number(1), x), s.number(0))
		s.apply(field.Mul, x, s.apply(field.Add, s.apply(field.Mul, s.apply(field.Neg, x, x), inverse), s.number(1)))
	case 5: // A sum that may be too long for one instruction.
		for range s.random.IntN(2)*s.random.IntN(300) + 3 {
			x = s.apply(arithmetic()|field.Add, x, s.apply(field.Mul, s.operand(), s.constant(s.element())))
		}
	case 6, 7:
		s.apply(arithmetic(), x, y)
	default:
		s.apply(field.Op(s.random.IntN(int(field.Operators))), x, y)
	}
}

// finish makes wires of some of the values, so that the others can be dropped or merged.
func (s *sample) finish(t testing.TB, oneIn int) (*Program, []tracked) {
	wires, values := []tracked{s.number(1)}, []Value{One}
	for _, v := range s.values {
		if s.random.IntN(oneIn) == 0 {
			wires, values = append(wires, v), append(values, v.Value)
		}
	}
	p, err := s.Finish(t.Context(), values)
	require.NoError(t, err)
	return p, wires
}

func TestRandomGraphsGiveWhatTheirOperatorsDo(t *testing.T) {
	tasks := 0
	for seed := range uint64(200) {
		f := []*field.Field{field.BN254, field.BLS12381}[seed%2]
		s := newSample(f, seed)
		for range 100 + 1000*(seed%20/19) {
			s.grow()
		}
		compiled, wires := s.finish(t, []int{1, 5, 200}[seed%3])
		p, err := Decode(f, compiled.Encode())
		require.NoError(t, err)
		p.parallelism, tasks = sampleRuns, tasks+len(p.tasks)
		got := make([]field.Element, len(wires))
		for run, inputs := range s.inputs {
			require.NoError(t, p.Run(t.Context(), inputs, got, run))
			for i, wire := range wires {
				if f.FromMontgomery(&got[i], &got[i]); got[i] != wire.want[run] {
					t.Fatalf("seed %d, run %d: wire %d is %v, not %v", seed, run, i, got[i].Big(), wire.want[run].Big())
				}
			}
		}
	}
	require.Greater(t, tasks, 500, "the programs are too small to test their schedules")
}
