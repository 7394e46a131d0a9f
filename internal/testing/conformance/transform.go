package conformance

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

func reversed(i, logSize int) int { return int(bits.Reverse64(uint64(i)) >> (64 - logSize)) }

func bitReversed[F comparable](row []F) []F {
	logSize := bits.TrailingZeros(uint(len(row)))
	return fill(len(row), func(i int) F { return row[reversed(i, logSize)] })
}

// batch is rows on the device, and what all of their vector must hold, gaps included.
type batch[F comparable] struct {
	ops.Rows[F]
	want []F
}

func (s *suite[F]) newBatch(count, size, gap int) batch[F] {
	values := s.random(count * (size + gap))
	copy(values[size/2:], s.edges()[1:])
	return batch[F]{ops.Rows[F]{Vector: s.upload(values), Count: count, Size: size, Stride: size + gap}, values}
}

func (b batch[F]) row(i int) []F { return b.want[i*b.Stride:][:b.Size] }

// expectRows checks that an operation has done to the device's rows what change does to ours.
func (s *suite[F]) expectRows(b batch[F], err error, what string, change func(i int, row []F)) {
	s.t.Helper()
	s.NoError(err)
	for i := range b.Count {
		change(i, b.row(i))
	}
	s.expect(b.want, b.Vector, fmt.Sprintf("%s on %d rows of %d", what, b.Count, b.Size))
}

// isRepresentative picks one wide and one narrow field for the sizes that are slow to emulate.
func (s *suite[F]) isRepresentative() bool {
	return s.host.FieldInfo == curve.BN254.Scalar || s.host.FieldInfo == curve.KoalaBear.FieldInfo
}

// eachSize calls test on batches that take every path through one pass and through two.
func (s *suite[F]) eachSize(test func(b batch[F], domain ops.Domain[F])) {
	shape := tiles.NTT(s.host.Bytes())
	for _, logSize := range s.sizes(fill(shape.TileBits+shape.StepBits+2, func(i int) int { return i }), 18, 20) {
		if !s.large && !s.isRepresentative() && logSize%4 != 1 && logSize != shape.TileBits+1 {
			continue
		}
		domain, err := s.field.NewDomain(1 << logSize)
		s.NoError(err)
		// Short rows fill a tile and part of the next.
		test(s.newBatch(1<<shape.TileBits>>logSize+1+logSize%2, 1<<logSize, logSize%3), domain)
	}
}

// transforms compares every mode with the host's FFT, and that FFT with Horner's rule at one point.
func (s *suite[F]) transforms() {
	s.eachSize(func(b batch[F], domain ops.Domain[F]) {
		for _, shift := range []F{s.host.One, s.random(1)[0]} {
			s.transform(b, domain, shift)
		}
	})
	shape := tiles.NTT(s.host.Bytes())
	for _, logSize := range s.sizes(nil, 2*shape.TileBits-shape.StepBits+1, 22, 23, 24) {
		domain, err := s.field.NewDomain(1 << logSize)
		s.NoError(err)
		s.transform(s.newBatch(1, 1<<logSize, 0), domain, s.host.Shift)
	}
}

func (s *suite[F]) transform(b batch[F], domain ops.Domain[F], shift F) {
	fft, coefficients := s.host.NewFFT(uint64(b.Size), shift), slices.Clone(b.row(0))
	for i, t := range []ops.Transform[F]{
		{In: ops.Natural}, {In: ops.BitReversed}, {Inverse: true, In: ops.Natural}, {Inverse: true, In: ops.BitReversed},
	} {
		t.Shift = shift
		s.expectRows(b, domain.Transform(b.Rows, t), fmt.Sprintf("%+v", t), func(_ int, row []F) {
			fft(row, curve.FFTMode{Inverse: t.Inverse, FromBitReversed: bool(t.In), OnCoset: true})
		})
		if i == 0 {
			logSize, root, err := ops.DomainRoot(s.host, b.Size)
			s.NoError(err)
			at := s.rng.IntN(b.Size)
			x, y := s.mul(shift, *s.host.Pow(new(F), &root, at)), new(F)
			for degree := range slices.Backward(coefficients) {
				s.host.Add(y, s.host.Mul(y, y, &x), &coefficients[degree])
			}
			s.Equal(*y, b.row(0)[reversed(at, logSize)])
		}
	}
	s.expectRows(b, domain.MoveToCoset(b.Rows, shift), "moving to a coset", func(_ int, row []F) {
		fft(row, curve.FFTMode{Inverse: true})
		fft(row, curve.FFTMode{FromBitReversed: true, OnCoset: true})
	})
}

// threePasses tries the least size that has a pass between two others.
func (s *suite[F]) threePasses() {
	if !s.large && !s.isRepresentative() {
		s.t.Skip("left to a field of the same tile")
	}
	shape := tiles.NTT(s.host.Bytes())
	b := s.newBatch(1, 1<<(2*shape.TileBits-shape.StepBits+1), 0)
	domain, err := s.field.NewDomain(b.Size)
	s.NoError(err)
	fft := s.host.NewFFT(uint64(b.Size), s.host.Shift)
	s.expectRows(b, domain.MoveToCoset(b.Rows, s.host.Shift), "moving to a coset", func(_ int, row []F) {
		fft(row, curve.FFTMode{Inverse: true})
		fft(row, curve.FFTMode{FromBitReversed: true, OnCoset: true})
	})
}

// manyCosets uses more cosets than a domain keeps tables for, and each of them twice.
func (s *suite[F]) manyCosets() {
	b, shifts := s.newBatch(1, 8, 0), s.random(40)
	domain, err := s.field.NewDomain(b.Size)
	s.NoError(err)
	for _, shift := range slices.Concat(shifts, shifts) {
		s.expectRows(b, domain.Transform(b.Rows, ops.Transform[F]{Shift: shift}), "a coset", func(_ int, row []F) {
			s.host.NewFFT(uint64(b.Size), shift)(row, curve.FFTMode{OnCoset: true})
		})
	}
}

func (s *suite[F]) extensions() {
	s.eachSize(func(b batch[F], domain ops.Domain[F]) {
		shift := s.random(1)[0]
		fft := s.host.NewFFT(uint64(b.Size), shift)
		n := max(b.Size>>s.rng.IntN(4), 1)
		for _, from := range []batch[F]{s.newBatch(b.Count, max(b.Size/2, 1), 1), {b.Heads(n), b.want}} {
			s.expectRows(b, domain.Extend(b.Rows, from.Rows, shift), fmt.Sprint("extending ", from.Size), func(i int, row []F) {
				clear(row[copy(row, from.row(i)):])
				fft(row, curve.FFTMode{OnCoset: true})
			})
		}
	})
}

func (s *suite[F]) moves() {
	s.eachSize(func(b batch[F], _ ops.Domain[F]) {
		s.expectRows(b, s.field.BitReverse(b.Rows), "bit reversal", func(_ int, row []F) { copy(row, bitReversed(row)) })
		from := s.newBatch(b.Count, b.Size, 5)
		s.expectRows(b, s.field.Copy(b.Rows, from.Rows), "copying", func(i int, row []F) { copy(row, from.row(i)) })
	})
}
