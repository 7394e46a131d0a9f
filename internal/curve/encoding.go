package curve

import (
	"bytes"
	"fmt"
	"io"
	"math/big"
	"slices"
	"unsafe"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Encoding is one of the ways in which gnark stores a point.
type Encoding uint32

// InMemory is the point's own bytes, as in a dump.
const (
	InMemory Encoding = iota
	Raw
	Compressed
)

func (e Encoding) String() string { return [...]string{"dump", "raw", "compressed"}[e] }

// PointBytes is the size of a point of G1 (0) or of G2 (1).
func (c Info) PointBytes(group int, e Encoding) int {
	if e == Compressed {
		return c.Base.Bytes() * c.Groups[group].Degree()
	}
	return 2 * c.Base.Bytes() * c.Groups[group].Degree()
}

// FlagBits is the number of top bits of an encoded point that are flags.
func FlagBits(base FieldInfo) int { return min(8*base.Bytes()-base.Modulus.BitLen(), 3) }

// EncodingOf tells Raw from Compressed by a point's first byte.
func EncodingOf(first byte, base FieldInfo) Encoding {
	if first&0x80 != 0 || FlagBits(base) == 2 && first&0x40 != 0 {
		return Compressed
	}
	return Raw
}

// Fault is what is wrong with a point.
type Fault uint32

// A Malformed point has wrong flags, or a coordinate that is not below the modulus.
const (
	Malformed Fault = iota
	OffCurve
	OutsideSubgroup
	Sound
)

// BadPoint is the error for the first faulty point of a list.
type BadPoint struct {
	Index int
	Fault Fault
}

func (e *BadPoint) Error() string {
	return fmt.Sprintf("point %d is %s", e.Index, [...]string{"malformed", "off the curve", "outside the subgroup"}[e.Fault])
}

// HasCofactor reports whether the curve may have points outside the group. By Hasse's bound, one over
// Fp has fewer than p + 2√p + 2 points, and so no cofactor if that is below 2r.
func (g *Group[F, P]) HasCofactor() bool {
	most := new(big.Int).Sqrt(g.Base.Modulus)
	most.Add(most.Lsh(most.Add(most, big.NewInt(2)), 1), g.Base.Modulus)
	return g.Degree() > 1 || most.Cmp(new(big.Int).Lsh(g.Order, 1)) >= 0
}

// Decode reads one point. Without check, only a point that cannot be read is faulty.
func (g *Group[F, P]) Decode(p *P, encoded []byte, e Encoding, check bool) Fault {
	if fault := g.read(p, encoded, e); fault != Sound {
		return fault
	}
	switch {
	case !check:
		return Sound
	case !g.OnCurve(p):
		return OffCurve
	case !g.InSubgroup(*p):
		return OutsideSubgroup
	}
	return Sound
}

// encodeGrain is about 100 µs of work.
const encodeGrain = 1 << 10

// Encode writes points as Raw or Compressed, on all cores.
func (g *Group[F, P]) Encode(encoded []byte, points []P, e Encoding) {
	size := SizeOf[P]()
	if e == Compressed {
		size /= 2
	}
	half := new(big.Int).Rsh(g.Base.Modulus, 1).FillBytes(make([]byte, g.Base.Bytes()))
	parallel.Ranges(len(points), encodeGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			raw := g.Marshal(points[i])
			if e == Compressed {
				raw[0] |= g.compressedFlags(points[i] == *new(P), isLarger(raw[size:], half))
			}
			copy(encoded[i*size:][:size], raw)
		}
	})
}

// isLarger reports whether a raw y is the larger of ±y, which the first of its numbers that is not zero decides.
func isLarger(y, half []byte) bool {
	for number := range slices.Chunk(y, len(half)) {
		if slices.Max(number) != 0 {
			return bytes.Compare(number, half) > 0
		}
	}
	return false
}

// compressedFlags are the top bits of a compressed point's first byte.
func (g *Group[F, P]) compressedFlags(isInfinity, isLarger bool) byte {
	bits := FlagBits(g.Base)
	switch {
	case isInfinity && bits == 2:
		return 0x40
	case isInfinity:
		return 0xc0
	case isLarger:
		return 0x80 | 1<<(8-bits)
	}
	return 0x80
}

// PointWithX returns the point of the curve with the larger or the smaller y, if there is one. It need not be in
// the subgroup. x is as a coordinate is in memory, and below the modulus.
func (g *Group[F, P]) PointWithX(x []byte, larger bool) (p P, exists bool) {
	onlyX := make([]P, 1)
	copy(Bytes(onlyX), x)
	compressed := g.Marshal(onlyX[0])[:len(x)]
	compressed[0] = compressed[0]&(0xff>>FlagBits(g.Base)) | g.compressedFlags(false, larger)
	exists = g.read(&p, compressed, Compressed) == Sound
	return p, exists
}

func (g *Group[F, P]) isPoint(encoded []byte, e Encoding) bool {
	return g.Decode(new(P), encoded, e, true) == Sound
}

func (g *Group[F, P]) read(p *P, encoded []byte, e Encoding) Fault {
	switch {
	case e == InMemory:
		if copy(Bytes(unsafe.Slice(p, 1)), encoded); g.isReduced(encoded, false) {
			return Sound
		}
	case EncodingOf(encoded[0], g.Base) != e:
	case g.unmarshal(bytes.NewReader(encoded), p) == nil:
		return Sound
	case e == Compressed && g.isCompressedX(encoded):
		return OffCurve
	}
	return Malformed
}

// isCompressedX reports whether a compressed point is well formed and not infinity.
func (g *Group[F, P]) isCompressedX(encoded []byte) bool {
	bits, x := FlagBits(g.Base), slices.Clone(encoded)
	x[0] &= 0xff >> bits
	return int(encoded[0]>>(8-bits))&^1 == 1<<(bits-1) && g.isReduced(x, true)
}

func (g *Group[F, P]) isReduced(numbers []byte, bigEndian bool) bool {
	var buffer [128]byte
	for number := range slices.Chunk(numbers, len(g.modulusBytes)) {
		if number = buffer[:copy(buffer[:], number)]; !bigEndian {
			slices.Reverse(number)
		}
		if bytes.Compare(number, g.modulusBytes) >= 0 {
			return false
		}
	}
	return true
}

// unmarshaler reads a *G1Affine or a *G2Affine, and does not check its subgroup.
type unmarshaler func(r io.Reader, point any) error

func newUnmarshaler[D interface{ Decode(any) error }](
	newDecoder func(io.Reader, ...func(D)) D, noSubgroupChecks func() func(D),
) unmarshaler {
	return func(r io.Reader, point any) error { return newDecoder(r, noSubgroupChecks()).Decode(point) }
}
