package emulated

import (
	"maps"
	"math/big"
	"math/rand/v2"
	"path"
	"slices"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/solver/oldhints"
)

// names are those of our hints that the linked gnark has.
var names = slices.DeleteFunc(slices.Sorted(maps.Keys(hints)), func(name string) bool { return gnarksHint(name) == nil })

func TestTheNewestGnarkHasEveryHint(t *testing.T) {
	require.Equal(t, gnark.Version.Minor >= 16, len(names) == len(hints))
}

func TestOlderLayoutsOfEvaluations(t *testing.T) {
	const name, rounds = arithmetic + "polyMvHint", 200
	g := generator{rand.New(rand.NewPCG(7, 7))}
	for _, minor := range []uint64{14, 15} {
		o, taken := newOracle(ecc.BN254), 0
		o.gnarks[name] = oldhints.All[name]
		for range rounds {
			inputs, outputs := g.evaluation(minor)
			if o.agrees(t, call{name, inputs, outputs}) {
				taken++
			}
		}
		require.Greater(t, taken, rounds/2)
	}
}

func TestRandomCallsAgreeWithGnarks(t *testing.T) {
	for i, name := range names {
		t.Run(path.Base(name), func(t *testing.T) {
			g, rounds := generator{rand.New(rand.NewPCG(3, uint64(i)))}, 100
			if isLattice(name) {
				rounds = 3
			}
			for _, on := range nativeFields {
				o, taken := newOracle(on), 0
				for range rounds {
					c := g.call(name)
					if o.agrees(t, c) {
						taken++
					} else {
						_, err := o.want(c)
						require.Error(t, err, "declined on %s: %v", on, c)
					}
					for range 3 {
						o.agrees(t, g.damaged(c, o.native))
					}
				}
				require.Greater(t, taken, rounds/4, "too few calls are valid to test much")
			}
		})
	}
}

// Sums and carries near 2^254 and near the native modulus must be right, or else declined.
func TestLimbsAtTheirBound(t *testing.T) {
	if gnark.Version.Minor < 16 {
		t.Skip("the calls have the layout of v0.16")
	}
	g := generator{rand.New(rand.NewPCG(4, 4))}
	for _, on := range nativeFields {
		o, taken := newOracle(on), 0
		const rounds, quotient = 500, 270
		for range rounds {
			width, bits, terms := 1+g.IntN(3), 1+g.IntN(250), 1+g.IntN(6)
			inputs := slices.Concat(sizes(width, 2, terms, 2, quotient, 2, quotient), g.values(terms, 1),
				slices.Repeat(sizes(1, 1), terms), slices.Repeat(sizes(1), terms), sizes(1, 1),
				sizes(2), g.values(2, bits), sizes(2), g.values(2, min(250-bits+g.IntN(7), 252)))
			if o.agrees(t, call{arithmetic + "polyMvHint", inputs, 2*quotient + 3}) {
				taken++
			}
		}
		require.InDelta(t, rounds/2, taken, rounds*0.4)
	}
}

func TestSignedOutputsStayInTheField(t *testing.T) {
	for _, on := range nativeFields {
		o := newOracle(on)
		for bits := range 255 {
			magnitude := new(big.Int).Lsh(big.NewInt(1), uint(bits))
			words := fromBig(magnitude)
			x := int256{words.word(0), words.word(1), words.word(2), words.word(3)}
			for value, x := range map[*big.Int]int256{magnitude: x, new(big.Int).Neg(magnitude): int256{}.sub(x)} {
				out := o.integers(zeros(1))
				w := writer{rest: out.Limbs, width: out.Width, native: fromBig(o.native)}
				w.signed(x)
				require.Equal(t, magnitude.Cmp(o.native) < 0, w.finished())
				if w.finished() {
					require.Equal(t, o.integers([]*big.Int{value}), out)
				}
			}
		}
	}
}

func TestUnusualCallsAreDeclined(t *testing.T) {
	o := newOracle(ecc.BN254)
	for why, c := range map[string]call{
		"a zero modulus":       {arithmetic + "mulHint", sizes(64, 1, 1, 1, 0, 5, 6), 2},
		"a zero small modulus": {arithmetic + "smallMulHint", sizes(64, 0, 5, 6), 2},
		"a zero width":         {arithmetic + "mulHint", sizes(0, 1, 1, 1, 7, 5, 6), 2},
		"a huge quotient":      {arithmetic + "mulHint", sizes(64, 1, 1, 1<<30, 7, 5, 6), 2},
		"a huge overflow":      {arithmetic + "subPaddingHint", sizes(1, 64, 1<<30, 1, 7), 1},
		"a huge exponent":      {arithmetic + "polyMvHint", sizes(64, 1, 1, 1, 1, 1, 0, 0, 1<<30, 1, 7, 1, 1), 3},
		"an even modulus":      {arithmetic + "InverseHint", sizes(64, 1, 8, 3), 1},
		"a common factor":      {arithmetic + "InverseHint", sizes(64, 1, 9, 3), 1},
	} {
		require.False(t, o.agrees(t, c), why)
	}
	for _, name := range names {
		require.False(t, o.agrees(t, call{name, nil, 0}), name)
		require.False(t, Named(name)(o.scratch, Integers{}, Integers{}), name)
		require.False(t, Named(name)(NewScratch(big.NewInt(7)), Integers{make([]uint64, 9), 1}, Integers{make([]uint64, 2), 1}), name)
		require.Positive(t, Cost(name, 10, 4), name)
	}
	require.Nil(t, Named(arithmetic+"SqrtHint"))
	require.Zero(t, Cost(arithmetic+"SqrtHint", 10, 4))
}

func requireWiped[T any](t *testing.T, buffers [][]T) {
	require.Greater(t, len(buffers), 1, "the arena was not used")
	for _, buffer := range buffers {
		for _, x := range buffer {
			require.Zero(t, x)
		}
	}
}

func (a *arena[T]) buffers() [][]T { return append(slices.Clone(a.outgrown), a.buffer) }

func TestWipe(t *testing.T) {
	o, g := newOracle(ecc.BN254), generator{rand.New(rand.NewPCG(5, 5))}
	callAll := func() {
		for _, name := range names {
			o.agrees(t, g.call(name))
		}
	}
	callAll()
	s := o.scratch
	words, signed, limbs := s.words.buffers(), s.signed.buffers(), s.limbs.buffers()
	s.Wipe()
	requireWiped(t, words)
	requireWiped(t, signed)
	requireWiped(t, limbs)
	callAll()
}

// FuzzHints reads each input as a length and that many bytes.
func FuzzHints(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(6, 6))}
	for i, name := range slices.Repeat(names, 3) {
		c := g.call(name)
		var data []byte
		for _, input := range c.inputs {
			data = append(append(data, byte(len(input.Bytes()))), input.Bytes()...)
		}
		f.Add(uint8(i), uint8(i/2), uint16(c.outputs), data)
	}
	var oracles []*oracle
	for _, on := range nativeFields {
		oracles = append(oracles, newOracle(on))
	}
	f.Fuzz(func(t *testing.T, hint, field uint8, outputs uint16, data []byte) {
		o, c := oracles[int(field)%len(oracles)], call{name: names[int(hint)%len(names)], outputs: int(outputs)}
		for len(data) > 0 {
			end := min(1+int(data[0]%64), len(data))
			input := new(big.Int).SetBytes(data[1:end])
			c.inputs, data = append(c.inputs, input.Mod(input, o.native)), data[end:]
		}
		o.agrees(t, c)
	})
}
