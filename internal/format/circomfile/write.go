package circomfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// writer keeps the first failure.
type writer struct {
	to  io.Writer
	err error
}

func (w *writer) write(parts ...[]byte) {
	for _, part := range parts {
		if w.err == nil {
			_, w.err = w.to.Write(part)
		}
	}
}

func (w *writer) startSection(id, length int) {
	w.write(binary.LittleEndian.AppendUint64(words(id), uint64(length)))
}

func (w *writer) section(id int, parts ...[]byte) {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.startSection(id, length)
	w.write(parts...)
}

func words(values ...int) (data []byte) {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	return data
}

func modulusBytes(f curve.FieldInfo) []byte {
	modulus := f.Modulus.FillBytes(make([]byte, f.Bytes()))
	slices.Reverse(modulus)
	return append(words(f.Bytes()), modulus...)
}

// EncodeKey returns the .zkey file, which records no ceremony.
func EncodeKey[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], k *snarkjs.Key[F, G1, G2]) io.WriterTo {
	return output.Func(func(to io.Writer) (int64, error) {
		w := &writer{to: to}
		w.write([]byte("zkey"), words(1, ceremonySection))
		w.section(protocolSection, words(groth16Protocol))
		w.section(headerSection, modulusBytes(on.Base), modulusBytes(on.Scalar), words(len(k.A), len(k.Inputs)-1, len(k.H)),
			curve.Bytes([]G1{k.Alpha1, k.Beta1}), curve.Bytes([]G2{k.Beta2, k.Gamma2}), curve.Bytes([]G1{k.Delta1}), curve.Bytes([]G2{k.Delta2}))
		w.section(inputsSection, curve.Bytes(k.Inputs))
		writeMatrices(w, on.Fr, k.Matrices)
		w.section(aSection, curve.Bytes(k.A))
		w.section(b1Section, curve.Bytes(k.B1))
		w.section(b2Section, curve.Bytes(k.B2))
		w.section(cSection, curve.Bytes(k.C))
		w.section(hSection, curve.Bytes(k.H))
		w.section(ceremonySection, make([]byte, HashBytes), words(0))
		return 0, w.err
	})
}

func writeMatrices[F comparable](w *writer, f *curve.Field[F], matrices circuit.Matrices[F]) {
	a, b, n := matrices[0], matrices[1], newNumbers(f)
	stored := slices.Clone(a.Coefficients)
	for i := range stored {
		f.Mul(&stored[i], &stored[i], &n.radix)
	}
	count := len(a.Terms) + len(b.Terms)
	w.startSection(matricesSection, 4+count*(12+scalarBytes))
	w.write(words(count))
	var entries []byte
	for row := range a.Rows() {
		entries = entries[:0]
		for matrix, m := range matrices[:2] {
			for _, t := range m.Row(row) {
				entries = binary.LittleEndian.AppendUint64(entries, uint64(row)<<32|uint64(matrix))
				entries = binary.LittleEndian.AppendUint32(entries, t.Column)
				entries = append(entries, curve.Bytes(stored[t.Coefficient:][:1])...)
			}
		}
		w.write(entries)
	}
}

// EncodeWitness returns the .wtns file of some wires.
func EncodeWitness[F comparable](f *curve.Field[F], wires []F) []byte {
	integers := make([]F, len(wires))
	defer parallel.Clear(integers)
	parallel.Ranges(len(wires), grain, func(begin, end int) { f.Integers(integers[begin:end], wires[begin:end]) })
	var file bytes.Buffer
	w := &writer{to: &file}
	w.write([]byte("wtns"), words(2, 2))
	w.section(1, modulusBytes(f.FieldInfo), words(len(wires)))
	w.section(2, curve.Bytes(integers))
	return file.Bytes()
}
