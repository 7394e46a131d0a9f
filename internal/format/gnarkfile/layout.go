package gnarkfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/output"
)

// The names of phase 1's sections. A file leaves out the first power of τ, which is the generator.
const (
	TauG1    = "G1.Tau[1:]"
	TauG2    = "G2.Tau[1:]"
	AlphaTau = "G1.AlphaTau"
	BetaTau  = "G1.BetaTau"
	BetaG2   = "G2.Beta"
)

// generatorName is that of the point by which a file of evaluations shows its curve.
const generatorName = "the generator"

// Indexed names one of several lists or secrets, of which each commitment has its own.
func Indexed(name string, commitment int) string { return fmt.Sprintf("%s[%d]", name, commitment) }

func proofNames(secret string) (commitment, knowledge string) {
	return "the commitment to " + secret, "the proof of knowledge of " + secret
}

// Section is a list of points of one group in an object's own memory, and the bytes that precede it in a file.
type Section[G1, G2 comparable] struct {
	Name   string
	Prefix []byte
	G1     []G1
	G2     []G2
}

// PointLayout is an object's sections in the order of its file. It serves to decode, to check and to encode the object.
type PointLayout[G1, G2 comparable] []Section[G1, G2]

func single[P comparable](point *P) []P { return unsafe.Slice(point, 1) }

func big32(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
func big64(n int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

// CommonsLayout takes powers for a domain of at least one point.
func CommonsLayout[G1, G2 comparable](c *gnarktypes.Commons[G1, G2]) PointLayout[G1, G2] {
	return PointLayout[G1, G2]{
		{Name: BetaG2, Prefix: big64(c.Domain()), G2: single(&c.G2.Beta)},
		{Name: TauG1, G1: c.G1.Tau[1:]},
		{Name: TauG2, G2: c.G2.Tau[1:]},
		{Name: BetaTau, G1: c.G1.BetaTau},
		{Name: AlphaTau, G1: c.G1.AlphaTau},
	}
}

// Phase1Layout is that of a contribution to phase 1.
func Phase1Layout[G1, G2 comparable](p *gnarktypes.Phase1[G1, G2]) PointLayout[G1, G2] {
	return slices.Concat(
		proofLayout("τ", &p.Tau), proofLayout("α", &p.Alpha), proofLayout("β", &p.Beta),
		CommonsLayout(&p.Commons), challengeLayout[G1, G2](p.Challenge))
}

// Phase2Layout is that of a contribution to phase 2, or of its initial parameters.
func Phase2Layout[G1, G2 comparable](p *gnarktypes.Phase2[G1, G2]) PointLayout[G1, G2] {
	l := PointLayout[G1, G2]{
		{Name: "G1.Delta", Prefix: binary.BigEndian.AppendUint16(nil, uint16(len(p.Sigmas))), G1: single(&p.G1.Delta)},
		{Name: "G1.PKK", Prefix: big32(len(p.G1.PKK)), G1: p.G1.PKK},
		{Name: "G1.Z", Prefix: big32(len(p.G1.Z)), G1: p.G1.Z},
		{Name: "G2.Delta", G2: single(&p.G2.Delta)},
	}
	for i, list := range p.G1.SigmaCKK {
		l = append(l, Section[G1, G2]{Name: Indexed("G1.SigmaCKK", i), Prefix: big32(len(list)), G1: list})
	}
	l = append(l, Section[G1, G2]{Name: "G2.Sigma", G2: p.G2.Sigma})
	l = append(l, proofLayout("δ", &p.Delta)...)
	for i := range p.Sigmas {
		l = append(l, proofLayout(Indexed("σ", i), &p.Sigmas[i])...)
	}
	return append(l, challengeLayout[G1, G2](p.Challenge)...)
}

func proofLayout[G1, G2 comparable](secret string, p *gnarktypes.UpdateProof[G1, G2]) PointLayout[G1, G2] {
	commitment, knowledge := proofNames(secret)
	return PointLayout[G1, G2]{{Name: commitment, G1: single(&p.Commitment)}, {Name: knowledge, G2: single(&p.Knowledge)}}
}

func challengeLayout[G1, G2 comparable](challenge []byte) PointLayout[G1, G2] {
	return PointLayout[G1, G2]{{Prefix: append([]byte{byte(len(challenge))}, challenge...)}}
}

// Columns is what a file of evaluations holds. With u, v and w the polynomials of a wire's columns in the
// three matrices, each wire has u(τ) in A, v(τ) in B1 and B2, and β·u(τ) + α·v(τ) + w(τ) in K.
type Columns[G1, G2 comparable] struct {
	A, B1, K []G1
	B2       []G2
}

// EvaluationsLayout is that of a file of evaluations.
func EvaluationsLayout[G1, G2 comparable](generator G1, c *Columns[G1, G2]) PointLayout[G1, G2] {
	return PointLayout[G1, G2]{
		{Name: generatorName, Prefix: []byte(EvaluationsMagic), G1: []G1{generator}},
		{Name: "G1.A", Prefix: big32(len(c.A)), G1: c.A},
		{Name: "G1.B", G1: c.B1},
		{Name: "G1.K", G1: c.K},
		{Name: "G2.B", G2: c.B2},
	}
}

// KeyLayout is that of a proving key, whose fft.Domain is given.
func KeyLayout[F, G1, G2 comparable](domain io.WriterTo, k *gnarktypes.ProvingKey[F, G1, G2]) (PointLayout[G1, G2], error) {
	var head bytes.Buffer
	if _, err := domain.WriteTo(&head); err != nil {
		return nil, err
	}
	counted := func(list []G1) Section[G1, G2] { return Section[G1, G2]{Prefix: big32(len(list)), G1: list} }
	a, b := curve.Bytes(k.InfinityA), curve.Bytes(k.InfinityB)
	l := PointLayout[G1, G2]{
		{Prefix: head.Bytes(), G1: []G1{k.G1.Alpha, k.G1.Beta, k.G1.Delta}},
		counted(k.G1.A), counted(k.G1.B), counted(k.G1.Z), counted(k.G1.K),
		{G2: []G2{k.G2.Beta, k.G2.Delta}},
		{Prefix: big32(len(k.G2.B)), G2: k.G2.B},
		{Prefix: slices.Concat(big64(len(a)), big64(bytes.Count(a, []byte{1})), big64(bytes.Count(b, []byte{1})), a, b, big32(len(k.Commitments)))},
	}
	for _, c := range k.Commitments {
		l = append(l, counted(c.Basis), counted(c.BasisExpSigma))
	}
	return l, nil
}

// Points counts those of all sections.
func (l PointLayout[G1, G2]) Points() (n int) {
	for _, s := range l {
		n += len(s.G1) + len(s.G2)
	}
	return n
}

// Encode returns the file of a layout, whose points are encoded on all cores as it is written.
func Encode[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], l PointLayout[G1, G2], e curve.Encoding) io.WriterTo {
	return output.Func(func(to io.Writer) (int64, error) {
		w := &sectionWriter{to: to, encoding: e}
		for _, s := range l {
			w.write(s.Prefix)
			writePoints(w, on.G1, s.G1, on.PointBytes(g1, e))
			writePoints(w, on.G2, s.G2, on.PointBytes(g2, e))
		}
		return w.written, w.err
	})
}

// sectionWriter does nothing after its first failure.
type sectionWriter struct {
	to       io.Writer
	encoding curve.Encoding
	buffer   []byte
	written  int64
	err      error
}

func (w *sectionWriter) write(data []byte) {
	if w.err == nil {
		n, err := w.to.Write(data)
		w.written, w.err = w.written+int64(n), err
	}
}

// pointsPerWrite gives every core of a large host some work, and keeps the buffer to tens of megabytes.
const pointsPerWrite = 1 << 17

func writePoints[F, P comparable](w *sectionWriter, group *curve.Group[F, P], points []P, size int) {
	for piece := range slices.Chunk(points, pointsPerWrite) {
		if w.err != nil {
			return
		}
		w.buffer = slices.Grow(w.buffer[:0], len(piece)*size)[:len(piece)*size]
		group.Encode(w.buffer, piece, w.encoding)
		w.write(w.buffer)
	}
}
