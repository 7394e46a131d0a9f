package circomfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Writer writes the sections of a file. It keeps the first failure, and writes nothing after that.
type Writer struct {
	to     io.Writer
	offset int64
	err    error
}

func (w *Writer) write(parts ...[]byte) {
	for _, part := range parts {
		if w.err == nil {
			_, w.err = w.to.Write(part)
			w.offset += int64(len(part))
		}
	}
}

// Append adds to the section that was started last, and returns the first failure so far.
func (w *Writer) Append(data []byte) error {
	w.write(data)
	return w.err
}

// Err is the first failure so far.
func (w *Writer) Err() error { return w.err }

// Offset is the number of bytes written.
func (w *Writer) Offset() int64 { return w.offset }

// StartSection begins a section, to which the caller appends so many bytes.
func (w *Writer) StartSection(id, length int) {
	w.write(binary.LittleEndian.AppendUint64(words(id), uint64(length)))
}

// Section writes a whole section.
func (w *Writer) Section(id int, parts ...[]byte) {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.StartSection(id, length)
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
		w := NewKeyWriter(to, on, k, len(k.A), len(k.Inputs), len(k.H))
		w.Section(InputsSection, curve.Bytes(k.Inputs))
		WriteMatrices(w, on.Fr, k.Matrices)
		w.Section(ASection, curve.Bytes(k.A))
		w.Section(B1Section, curve.Bytes(k.B1))
		w.Section(B2Section, curve.Bytes(k.B2))
		w.Section(CSection, curve.Bytes(k.C))
		w.Section(HSection, curve.Bytes(k.H))
		return 0, w.KeyContributions(Hash{}, nil)
	})
}

// NewKeyWriter starts a .zkey with its protocol and its header, for which it takes k's single points. public counts the constant one.
func NewKeyWriter[F, G1, G2 comparable](to io.Writer, on *curve.Curve[F, G1, G2], k *snarkjs.Key[F, G1, G2], wires, public, domain int) *Writer {
	w := &Writer{to: to}
	w.write([]byte("zkey"), words(1, CeremonySection))
	w.Section(protocolSection, words(groth16Protocol))
	w.Section(HeaderSection, modulusBytes(on.Base), modulusBytes(on.Scalar), words(wires, public-1, domain),
		curve.Bytes([]G1{k.Alpha1, k.Beta1}), curve.Bytes([]G2{k.Beta2, k.Gamma2}), curve.Bytes([]G1{k.Delta1}), curve.Bytes([]G2{k.Delta2}))
	return w
}

// KeyContributions ends a .zkey, and returns the first failure.
func (w *Writer) KeyContributions(circuitHash Hash, list []Contribution) error {
	w.Section(CeremonySection, circuitHash[:], encodeContributions(list))
	return w.err
}

// NewTauWriter starts a .ptau with its header, which gives the ceremony the file's own power.
func NewTauWriter(to io.Writer, on curve.Info, power int, prepared bool) *Writer {
	sections := int(TauContributions)
	if prepared {
		sections += len(lagrangeSections)
	}
	w := &Writer{to: to}
	w.write([]byte("ptau"), words(1, sections))
	w.Section(int(tauHeaderSection), modulusBytes(on.Base), words(power, power))
	return w
}

// TauContributions writes the list of a .ptau, and returns the first failure so far.
func (w *Writer) TauContributions(list []Contribution) error {
	w.Section(int(TauContributions), encodeContributions(list))
	return w.err
}

// WriteMatrices writes a key's section with A and B.
func WriteMatrices[F comparable](w *Writer, f *curve.Field[F], m circuit.Matrices[F]) {
	w.StartSection(MatricesSection, 4+(len(m[0].Terms)+len(m[1].Terms))*entryBytes)
	for part := range EncodeMatrices(f, m) {
		w.write(part)
	}
}

const (
	// entryBytes is the size of a matrix's number, a row, a wire and a coefficient.
	entryBytes = 12 + scalarBytes
	// rowsPerPart make some tens of megabytes of entries.
	rowsPerPart = 1 << 16
	// rowGrain is about 100 µs of work.
	rowGrain = 1 << 10
)

// EncodeMatrices yields a key's section with A and B in parts, each of which is valid until the next.
func EncodeMatrices[F comparable](f *curve.Field[F], m circuit.Matrices[F]) iter.Seq[[]byte] {
	stored := make([]F, len(m[0].Coefficients))
	f.ScaleVector(stored, m[0].Coefficients, &newNumbers(f).radix)
	bytesBefore := func(row int) int { return (int(m[0].Starts[row]) + int(m[1].Starts[row])) * entryBytes }
	return func(yield func([]byte) bool) {
		part := words(len(m[0].Terms) + len(m[1].Terms))
		for first := 0; yield(part) && first < m[0].Rows(); first += rowsPerPart {
			rows := min(rowsPerPart, m[0].Rows()-first)
			length := bytesBefore(first+rows) - bytesBefore(first)
			part = slices.Grow(part[:0], length)[:length]
			parallel.Ranges(rows, rowGrain, func(begin, end int) {
				entries := part[bytesBefore(first+begin)-bytesBefore(first):][:0]
				for row := first + begin; row < first+end; row++ {
					entries = appendEntries(entries, m, row, stored)
				}
			})
		}
	}
}

func appendEntries[F comparable](entries []byte, m circuit.Matrices[F], row int, stored []F) []byte {
	for matrix, side := range m[:2] {
		for _, t := range side.Row(row) {
			entries = binary.LittleEndian.AppendUint64(entries, uint64(row)<<32|uint64(matrix))
			entries = binary.LittleEndian.AppendUint32(entries, t.Column)
			entries = append(entries, curve.Bytes(stored[t.Coefficient:][:1])...)
		}
	}
	return entries
}

// EncodeCircuit returns the .r1cs file of A, B and C, in which every wire is an input. public counts the constant one.
func EncodeCircuit[F comparable](f *curve.Field[F], m circuit.Matrices[F], public int) io.WriterTo {
	return output.Func(func(to io.Writer) (int64, error) {
		w, wires, rows := &Writer{to: to}, m[0].Columns, m[0].Rows()
		integers := make([]F, len(m[0].Coefficients))
		f.Integers(integers, m[0].Coefficients)
		w.write([]byte("r1cs"), words(1, 3))
		w.StartSection(2, 3*4*rows+termBytes*(len(m[0].Terms)+len(m[1].Terms)+len(m[2].Terms)))
		var data []byte
		for row := range rows {
			data = data[:0]
			for _, side := range m {
				data = binary.LittleEndian.AppendUint32(data, uint32(len(side.Row(row))))
				for _, t := range side.Row(row) {
					data = append(binary.LittleEndian.AppendUint32(data, t.Column), curve.Bytes(integers[t.Coefficient:][:1])...)
				}
			}
			w.write(data)
		}
		w.Section(1, modulusBytes(f.FieldInfo), words(wires, 0, public-1, wires-public, wires, 0, rows))
		labels := make([]uint64, wires)
		for wire := range labels {
			labels[wire] = uint64(wire)
		}
		w.Section(3, curve.Bytes(labels))
		return 0, w.err
	})
}

// EncodeWitness returns the .wtns file of some wires.
func EncodeWitness[F comparable](f *curve.Field[F], wires []F) []byte {
	integers := make([]F, len(wires))
	defer parallel.Clear(integers)
	parallel.Ranges(len(wires), grain, func(begin, end int) { f.Integers(integers[begin:end], wires[begin:end]) })
	var file bytes.Buffer
	w := &Writer{to: &file}
	w.write([]byte("wtns"), words(2, 2))
	w.Section(1, modulusBytes(f.FieldInfo), words(len(wires)))
	w.Section(2, curve.Bytes(integers))
	return file.Bytes()
}
