package prepared

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/edsrzf/mmap-go"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/provingkey"
	"github.com/gnitro/gnitro/internal/solver"
)

// directory is the JSON at the start of a file.
type directory struct {
	System      string                        `json:"system,omitempty"` // Empty for gnark.
	Curve       string                        `json:"curve"`
	Gnark       string                        `json:"gnark"`
	Rows        int                           `json:"constraints"`
	Wires       int                           `json:"wires"`
	Public      int                           `json:"public"`
	Secret      int                           `json:"secret"`
	Commitments []commitment                  `json:"commitments"`
	Hints       map[gnarksolver.HintID]string `json:"hints"`
	HasLogs     bool                          `json:"prints"`
	Domain      int                           `json:"domain"`
	Checked     bool                          `json:"checked"`
	Solver      solver.Stamp                  `json:"solver"`
	Sections    map[string]section            `json:"sections"`
}

type commitment struct {
	Challenge int   `json:"challenge"`
	Hashed    []int `json:"hashed"`
	// Public is how many of Hashed are public inputs and not earlier challenges.
	Public int `json:"public"`
}

func commitmentSection(i int, part string) string { return fmt.Sprintf("commitment.%d.%s", i, part) }

// File is a mapped file whose directory is sound. Sections are checked as they are taken.
type File struct {
	Circuit circuit.Summary
	Bytes   int

	directory directory
	body      []byte
	unmap     func() error
}

// Is reports whether path is a regular file that starts as a prepared one. It reads from no pipe.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// ErrOtherKind is wrapped by the error for a file that is not a prepared one.
var ErrOtherKind = errors.New("not a regular file from `prove prepare`")

// Open maps a file, which the caller must close once nothing uses what came from it.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the prepared file: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() < headerBytes {
		return nil, fmt.Errorf("read %s as a prepared file: it is empty or cut short", path)
	}
	if !Is(path) {
		return nil, fmt.Errorf("%s is %w", path, ErrOtherKind)
	}
	// Private pages, so that damaged solver code could at worst spoil a copy.
	mapped, err := mmap.Map(file, mmap.COPY, 0)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", path, err)
	}
	f, err := Parse(mapped)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read %s as a prepared file: %w", path, err), mapped.Unmap())
	}
	f.unmap = mapped.Unmap
	return f, nil
}

// Parse is Open for bytes in memory, which start on a multiple of 8.
func Parse(data []byte) (f *File, err error) {
	f = &File{Bytes: len(data), unmap: func() error { return nil }}
	if f.directory, f.body, err = split(data); err != nil {
		return nil, err
	}
	d, r := &f.directory, &reader{File: f}
	i := slices.Index(curve.Names(), d.Curve)
	if i < 0 {
		return nil, fmt.Errorf("its curve %.40q is not supported", d.Curve)
	}
	f.Circuit = circuit.Summary{
		Circom: d.System == circomSystem, Curve: curve.All[i], Gnark: d.Gnark, Rows: d.Rows, Wires: d.Wires, Public: d.Public + 1, Secret: d.Secret,
		Hints: d.Hints, HasLogs: d.HasLogs, Names: f.names,
	}
	for i, c := range d.Commitments {
		own := constraint.Groth16Commitment{CommitmentIndex: c.Challenge, PublicAndCommitmentCommitted: c.Hashed, NbPublicCommitted: c.Public}
		for _, wire := range view[uint32](r, commitmentSection(i, "wires")) {
			own.PrivateCommitted = append(own.PrivateCommitted, int(wire))
		}
		f.Circuit.Commitments = append(f.Circuit.Commitments, own)
	}
	if err := cmp.Or(r.err, f.Circuit.CheckDamage()); err != nil {
		return nil, err
	}
	if f.Circuit.Circom {
		if err := f.checkCircom(); err != nil {
			return nil, err
		}
	}
	// A wire is an input with a name, or has a point, or is a challenge.
	if d.Wires > len(data) {
		return nil, fmt.Errorf("it claims %d wires in %d bytes", d.Wires, len(data))
	}
	return f, nil
}

// Close unmaps the file.
func (f *File) Close() error { return f.unmap() }

// Version is that of the format.
func (f *File) Version() int { return int(f.directory.version()) }

// Checked reports whether the key's points were checked when the file was made.
func (f *File) Checked() bool { return f.directory.Checked }

// Solver says what compiled the cached solver.
func (f *File) Solver() solver.Stamp { return f.directory.Solver }

// Verify checks every section's checksums.
func (f *File) Verify() error {
	r := &reader{File: f}
	for name := range f.directory.Sections {
		view[byte](r, name)
	}
	return r.err
}

// Shape is the sizes of the key and the matrices, but for the longest row.
func (f *File) Shape() provingkey.Shape {
	bytes := func(name string) int { return f.directory.Sections[name].Bytes }
	s := provingkey.Shape{
		Curve: f.Circuit.Curve, Domain: f.directory.Domain, Wires: f.Circuit.Wires,
		A: bytes("key.a.wires") / 4, B: bytes("key.b.wires") / 4, K: bytes("key.k.wires") / 4, Z: bytes("key.z") / f.Circuit.Curve.PointBytes(0, curve.InMemory),
		Rows: f.Circuit.Rows, Coefficients: bytes("coefficients") / f.Circuit.Curve.Scalar.Bytes(),
	}
	for i, m := range matrixNames {
		s.Terms[i] = bytes(m+".terms") / 8
	}
	for _, c := range f.Circuit.Commitments {
		s.Committed = append(s.Committed, len(c.PrivateCommitted))
	}
	return s
}

func (f *File) names() (names []string, err error) {
	r := &reader{File: f}
	text := view[byte](r, "names")
	if err := cmp.Or(r.err, json.Unmarshal(text, &names)); err != nil {
		return nil, err
	}
	if want := f.directory.Public + f.directory.Secret; len(names) != want {
		return nil, fmt.Errorf("the prepared file has %d names for %d inputs", len(names), want)
	}
	return names, nil
}

// Original decodes the constraint system that the file was made from.
func (f *File) Original() (constraint.ConstraintSystem, error) {
	r := &reader{File: f}
	c, err := gnarkfile.DecodeCircuit(view[byte](r, "circuit"))
	if err := cmp.Or(r.err, err); err != nil {
		return nil, fmt.Errorf("the prepared file's circuit: %w", err)
	}
	return c.System, nil
}

// VerifyingKey returns nil if the file has none.
func (f *File) VerifyingKey() (groth16.VerifyingKey, error) {
	if _, present := f.directory.Sections["vk"]; !present {
		return nil, nil
	}
	r := &reader{File: f}
	vk, err := gnarkfile.DecodeVerifyingKey(view[byte](r, "vk"))
	if err = cmp.Or(r.err, err); err == nil && vk.Curve.ID != f.Circuit.Curve.ID {
		err = fmt.Errorf("it is on %s", vk.Curve.ID)
	}
	if err != nil {
		return nil, fmt.Errorf("the prepared file's verifying key: %w", err)
	}
	return vk.VerifyingKey, nil
}

// SetupPoints returns the bytes of α, β and δ, which tell one setup from another.
func (f *File) SetupPoints() ([]byte, error) {
	r := &reader{File: f}
	points := slices.Concat(view[byte](r, "key.g1"), view[byte](r, "key.g2"))
	return points, r.err
}
