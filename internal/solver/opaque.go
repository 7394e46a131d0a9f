package solver

import (
	"context"
	"math/big"
	"slices"
	"unsafe"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/guard"
)

// integers are the arguments of a hint on big integers. A hint may replace or change any of them.
type integers struct {
	modulus  big.Int
	values   []big.Int
	pointers []*big.Int
}

func (s *integers) wipe() {
	for i, values := 0, s.values[:cap(s.values)]; i < len(values); i++ {
		wipe(values[i].Bits())
	}
}

const wordBytes = int(unsafe.Sizeof(big.Word(0)))

// bigWords views the limbs of x.
func bigWords[F comparable](x *F) []big.Word {
	return unsafe.Slice((*big.Word)(unsafe.Pointer(x)), int(unsafe.Sizeof(*x))/wordBytes)
}

// callOpaque goes through gnark's hint interface.
func (m *machine[F]) callOpaque(h *boundHint[F], c hintCall) error {
	count, out, input := len(c.in), c.out, func(i int) []uint64 { return m.limbs(c.in[i]) }
	if c.wide != nil {
		values := m.gatherWide(*c.wide)
		count, input = len(values), func(i int) []uint64 { return curve.Limbs(&values[i]) }
	}
	s, total := &m.hints, count+int(out.count)
	s.values, s.pointers = resize(s.values, total), resize(s.pointers, total)
	for i := range s.values {
		words := s.values[i].Bits()[:0]
		if i < count {
			limbs := input(i)
			words = append(words, unsafe.Slice((*big.Word)(unsafe.Pointer(&limbs[0])), 8*len(limbs)/wordBytes)...)
		}
		s.pointers[i] = s.values[i].SetBits(words)
	}
	results := s.pointers[count:]
	err := callGuarded(m.ctx, h.name, h.sizes, h.function, s.modulus.Set(m.Field.Modulus), s.pointers[:count:count], results)
	for i, result := range results {
		m.setBig(out.first+uint32(i), result)
	}
	return err
}

// setBig sets a wire to any integer, modulo the field's.
func (m *machine[F]) setBig(wire uint32, x *big.Int) {
	switch z := &m.wires[wire]; {
	case x.IsInt64():
		m.setWire(wire, x.Int64())
	case x.Sign() > 0 && setLimbs(z, x) && m.convert.isReduced(z):
		m.setFromLimbs(wire)
	default:
		m.Field.SetBigInt(z, x)
		m.wireWords[wire] = noWord
	}
}

// callGuarded turns a hint's panic into an error, and leaves no output nil. With checks deferred, a
// bad witness can reach a hint that gnark would never have called.
func callGuarded(
	ctx context.Context, name string, sizes int, hint gnarksolver.Hint, modulus *big.Int, inputs, outputs []*big.Int,
) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := checkSizes(name, sizes, inputs); err != nil {
		return err
	}
	err := guard.Recover(func() error { return hint(modulus, inputs, outputs) })
	if i := slices.Index(outputs, nil); i >= 0 {
		if err == nil {
			err = nilOutput(i)
		}
		for i := range outputs {
			outputs[i] = new(big.Int)
		}
	}
	if err != nil {
		return &HintError{name, err}
	}
	return nil
}
