package format

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
)

var partRoles = map[gnarkfile.PartKind]role{
	gnarkfile.CircuitPart:      {name: "gnark circuit", expected: gnarkfile.ErrNoCircuit.Error()},
	gnarkfile.KeyPart:          {name: "gnark proving key", expected: gnarkfile.ErrNoKey.Error()},
	gnarkfile.VerifyingKeyPart: {name: "gnark verifying key", expected: noKey},
}

var (
	circomCircuitRole = role{name: ".r1cs file", kinds: []Kind{CircomCircuit}, expected: `it does not start with "r1cs"`}
	zkeyRole          = role{name: ".zkey file", kinds: []Kind{Zkey}, expected: "it starts neither as a .zkey nor as a file from 'prove prepare'"}
	ptauRole          = role{name: ".ptau file", kinds: []Kind{Ptau}, expected: `it does not start with "ptau"`}
	preparedRole      = role{name: "prepared file", kinds: []Kind{Prepared}}
)

// GnarkCircuit reads what gnark v0.11 or later has written, on the curve that the file names.
func (f *File) GnarkCircuit() (gnarkfile.Circuit, error) {
	return decodePart(f, gnarkfile.CircuitPart, func(data []byte, _ *gnarkfile.Part) (gnarkfile.Circuit, error) {
		return gnarkfile.DecodeCircuit(data)
	})
}

// GnarkKey finds the lists of gnark's proving key, which is valid until Close.
func (f *File) GnarkKey() (*gnarkfile.Key, error) {
	return decodePart(f, gnarkfile.KeyPart, func(data []byte, _ *gnarkfile.Part) (*gnarkfile.Key, error) { return gnarkfile.SplitKey(data) })
}

// BlameGnarkKey names the file in an error from decoding its points.
func (f *File) BlameGnarkKey(err error) error { return f.blame(partRoles[gnarkfile.KeyPart], err) }

// CircomCircuit returns a .r1cs file, which is valid until Close.
func (f *File) CircomCircuit() (*circomfile.Circuit, error) {
	return decode(f, circomCircuitRole, circomfile.ParseCircuit)
}

// Zkey returns a .zkey file with none of its points checked, which is valid until Close.
func (f *File) Zkey() (*circomfile.Key, error) {
	return decode(f, role{name: zkeyRole.name, kinds: zkeyRole.kinds, expected: `it does not start with "zkey"`}, circomfile.ParseKey)
}

// PowersOfTau returns a .ptau file, which is valid until Close. It is mapped, so only the parts that are used are read.
func (f *File) PowersOfTau() (*circomfile.PowersOfTau, error) {
	return decode(f, ptauRole, circomfile.ParsePowersOfTau)
}

// Bundle is a circuit and its proving key from one file: a .zkey or a prepared file. It is valid until
// that is closed.
type Bundle struct {
	Circuit   *circuit.Summary
	Toolchain *Toolchain
	// VerifyingKey is nil where the file has none.
	VerifyingKey *gnarkfile.VerifyingKey
	// Data is the whole file.
	Data []byte
	// CheckPoints checks those of a .zkey. It is nil for a prepared file, whose points are checked when it is made.
	CheckPoints func(context.Context, backend.Backend) error
	// Unchecked holds for a prepared file that was made without that check.
	Unchecked bool
	// StaleSolver says why a prepared file's solver must be compiled again, or is nil.
	StaleSolver error

	// One of these is nil.
	Zkey     *circomfile.Key
	Prepared *prepared.File
}

// IsBundle reports whether the file is of a kind that Bundle takes.
func (f *File) IsBundle() bool { return f.Kind == Prepared || f.Kind == Zkey }

// Bundle checks the file's structure and its verifying key, and not the points of its proving key.
func (f *File) Bundle() (*Bundle, error) {
	as, parse := zkeyRole, parseZkey
	switch {
	case f.Kind == Prepared:
		as, parse = preparedRole, parsePrepared
	case bytes.HasPrefix([]byte(prepared.Magic), f.data):
		return nil, f.blame(role{name: "key"}, errors.New("it is empty or cut short"))
	case f.Kind == Unknown:
		return nil, f.blame(as, as.refuse(Unknown))
	}
	if f.bundle == nil {
		bundle, err := decode(f, as, parse)
		if err != nil {
			return nil, err
		}
		f.bundle = bundle
	}
	return f.bundle, nil
}

// SetupID returns bytes that tell one setup from another, and that a .zkey shares with its prepared file.
func (b *Bundle) SetupID() ([]byte, error) {
	if b.Toolchain == Gnark {
		return b.Prepared.SetupPoints()
	}
	var raw bytes.Buffer
	_, err := b.VerifyingKey.WriteRawTo(&raw)
	return raw.Bytes(), err
}

func parseZkey(data []byte) (*Bundle, error) {
	zkey, err := circomfile.ParseKey(data)
	if err != nil {
		return nil, err
	}
	vk, err := zkey.VerifyingKey()
	return &Bundle{Circuit: &zkey.Circuit, Toolchain: Circom, VerifyingKey: &vk, Data: data, CheckPoints: zkey.CheckPoints, Zkey: zkey}, err
}

func parsePrepared(data []byte) (*Bundle, error) {
	// Sections are used in place as arrays of words. A mapping is aligned, and embedded bytes need not be.
	if uintptr(unsafe.Pointer(unsafe.SliceData(data)))%unsafe.Alignof(uint64(0)) != 0 {
		data = slices.Clone(data)
	}
	file, err := prepared.Parse(data)
	if err != nil {
		return nil, err
	}
	b := &Bundle{Circuit: &file.Circuit, Toolchain: Circom, Data: data, Unchecked: !file.Checked(), Prepared: file}
	if !file.IsCircom() {
		b.Toolchain, b.StaleSolver = Gnark, file.Solver().Stale()
	}
	b.VerifyingKey, err = file.VerifyingKey()
	return b, err
}
