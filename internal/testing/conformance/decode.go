package conformance

import (
	"bytes"
	"math/big"
	"reflect"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

// encode has gnark-crypto write the points.
func encode[P comparable](e curve.Encoding, points ...P) (encoded []byte) {
	if e == curve.InMemory {
		return slices.Clone(curve.Bytes(points))
	}
	for i := range points {
		method := map[curve.Encoding]string{curve.Raw: "RawBytes", curve.Compressed: "Bytes"}[e]
		array := reflect.ValueOf(&points[i]).MethodByName(method).Call(nil)[0]
		for _, b := range array.Seq2() {
			encoded = append(encoded, byte(b.Uint()))
		}
	}
	return encoded
}

func (s groupSuite[F, P]) decoding() {
	points := s.times(append(s.random(slices.Max(s.sizes([]int{1}, 3000))), s.integer(0), s.integer(1), s.integer(-1)))
	for _, e := range []curve.Encoding{curve.InMemory, curve.Raw, curve.Compressed} {
		for _, check := range []bool{false, true} {
			got := make([]P, len(points))
			s.NoError(s.group.Decode(got, encode(e, points...), e, check))
			s.Equal(points, got, e)
		}
		s.NoError(s.group.Decode(nil, nil, e, true))
		s.ErrorContains(s.group.Decode(points, encode(e, points[0]), e, true), "points, found")

		for want, bad := range s.badPoints(e) {
			for _, encoded := range bad {
				list := slices.Concat(encode(e, *new(P)), encoded, bytes.Repeat([]byte{0xff}, len(encoded)))
				s.Equal(&curve.BadPoint{Index: 1, Fault: want}, s.group.Decode(nil, list, e, true), "%s %x", e, encoded)
				readable := want == curve.OutsideSubgroup || want == curve.OffCurve && e != curve.Compressed
				s.Equal(readable, s.group.Decode(nil, encoded, e, false) == nil, "unchecked %s %x", e, encoded)
			}
		}
	}
}

func (s groupSuite[F, P]) badPoints(e curve.Encoding) map[curve.Fault][][]byte {
	g, bad := s.points, map[curve.Fault][][]byte{}
	add := func(fault curve.Fault, encoded []byte) { bad[fault] = append(bad[fault], encoded) }
	size, good := g.Base.Bytes(), encode(e, g.Generator)
	for i, p := range OutsidePoints(g) {
		if s.large || i < 2 || e == curve.Compressed && i%2 == 0 {
			add(curve.OutsideSubgroup, encode(e, p))
		}
	}

	// About half of all x are on the curve, and then in the subgroup only if there is no cofactor.
	for x := byte(2); len(bad[curve.OffCurve]) < 2 || g.HasCofactor() && len(bad[curve.OutsideSubgroup]) < 2; x++ {
		compressed := make([]byte, curve.SizeOf[P]()/2)
		compressed[0], compressed[size-1], compressed[len(compressed)-1] = 0x80, x%2, x
		var p P
		switch fault := g.Decode(&p, compressed, curve.Compressed, true); {
		case fault == curve.OutsideSubgroup:
			add(fault, encode(e, p))
		case fault == curve.OffCurve && e == curve.Compressed:
			add(fault, compressed)
		case fault == curve.OffCurve:
			integers := Integers(g.Generator, g.Base)
			integers[int(x)%len(integers)] = big.NewInt(int64(x) + 1)
			add(fault, encode(e, FromIntegers[P](g.Base, integers...)))
		}
	}

	for at := 0; at < len(good); at += size {
		tooLarge := slices.Clone(good)
		if g.Base.Modulus.FillBytes(tooLarge[at:][:size]); e == curve.InMemory {
			slices.Reverse(tooLarge[at:][:size])
		} else if e == curve.Compressed {
			tooLarge[0] |= 0x80
		}
		add(curve.Malformed, tooLarge)
	}
	if e != curve.InMemory {
		// Each flag that the other encoding uses, that none does, or that says infinity.
		bits := curve.FlagBits(g.Base)
		for flags := range byte(1) << bits {
			if sound := flags&^1 == 1<<(bits-1); e == curve.Raw && flags != 0 || e == curve.Compressed && !sound {
				add(curve.Malformed, append([]byte{good[0]&(0xff>>bits) | flags<<(8-bits)}, good[1:]...))
			}
		}
	}
	return bad
}
