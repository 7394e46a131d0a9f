package circomfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
)

// point is x and y, or over Fp2 x.c0, x.c1, y.c0 and y.c1. All zeros is infinity. Points reach gnark's
// types through its raw encoding, whose readers check them.
type point []*big.Int

func infinity(numbers int) point { return slices.Repeat(point{new(big.Int)}, numbers) }

func (p point) isInfinity() bool {
	return !slices.ContainsFunc(p, func(x *big.Int) bool { return x.Sign() != 0 })
}

// pointReader reads points as a .zkey and gnark-crypto's memory have them, in Montgomery form.
type pointReader struct {
	on        curve.Info
	overRadix *big.Int
	err       error
}

func newPointReader(on curve.Info) *pointReader {
	radix := new(big.Int).Lsh(big.NewInt(1), uint(8*on.Base.Bytes()))
	return &pointReader{on: on, overRadix: radix.ModInverse(radix, on.Base.Modulus)}
}

func (r *pointReader) read(data []byte) (p point) {
	base := r.on.Base
	for number := range slices.Chunk(data, base.Bytes()) {
		x := integer(number)
		if x.Cmp(base.Modulus) >= 0 {
			r.err = fmt.Errorf("a coordinate is not below the modulus of %s", r.on.ID)
		}
		p = append(p, x.Mod(x.Mul(x, r.overRadix), base.Modulus))
	}
	return p
}

// rawInfinity is the first byte of infinity, on a curve with room for that flag.
func rawInfinity(on curve.Info) byte {
	if curve.FlagBits(on.Base) == 3 {
		return 0x40
	}
	return 0
}

// rawOrder turns our order into gnark's, which has c1 first, and back.
func (p point) rawOrder() point {
	if len(p) == 4 {
		return point{p[1], p[0], p[3], p[2]}
	}
	return p
}

// appendRaw takes coordinates that are below the modulus.
func appendRaw(raw []byte, on curve.Info, points ...point) []byte {
	for _, p := range points {
		start := len(raw)
		for _, x := range p.rawOrder() {
			raw = append(raw, x.FillBytes(make([]byte, on.Base.Bytes()))...)
		}
		if p.isInfinity() {
			raw[start] = rawInfinity(on)
		}
	}
	return raw
}

func nextRaw(raw *bytes.Buffer, on curve.Info, numbers int) (p point) {
	data := raw.Next(numbers * on.Base.Bytes())
	if flag := rawInfinity(on); flag != 0 && data[0] == flag {
		return infinity(numbers)
	}
	for number := range slices.Chunk(data, on.Base.Bytes()) {
		p = append(p, new(big.Int).SetBytes(number))
	}
	return p.rawOrder()
}

// verifyingKey takes α and β in G1, β and γ in G2, and δ in both.
func verifyingKey(on curve.Info, secrets [6]point, inputs []point) (vk gnarkfile.VerifyingKey, err error) {
	if len(inputs) == 0 {
		return vk, errors.New("IC is empty")
	}
	raw := binary.BigEndian.AppendUint32(appendRaw(nil, on, secrets[:]...), uint32(len(inputs)))
	raw = appendRaw(raw, on, inputs...)
	return gnarkfile.DecodeVerifyingKeyOn(append(raw, make([]byte, 8)...), on) // There are no commitments.
}
