package prepared

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/ops"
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

	// GeneratorDeclined says why a circom file's witness generator could not be compiled.
	GeneratorDeclined string `json:"generator_declined,omitempty"`
}

type commitment struct {
	Challenge int   `json:"challenge"`
	Hashed    []int `json:"hashed"`
	// Public is how many of Hashed are public inputs and not earlier challenges.
	Public int `json:"public"`
}

func commitmentSection(i int, part string) string { return fmt.Sprintf("commitment.%d.%s", i, part) }

// File is a file whose directory is sound. Sections are checked as they are taken.
type File struct {
	Circuit circuit.Summary

	directory directory
	body      []byte
}

// Parse returns a file that refers to data, which must start on a multiple of 8.
func Parse(data []byte) (f *File, err error) {
	f = &File{}
	if f.directory, f.body, err = split(data); err != nil {
		return nil, err
	}
	d, r := &f.directory, &reader{File: f}
	i := slices.Index(curve.Names(), d.Curve)
	if i < 0 {
		return nil, fmt.Errorf("its curve %.40q is not supported", d.Curve)
	}
	f.Circuit = circuit.Summary{
		Curve: curve.All[i], Gnark: d.Gnark, Rows: d.Rows, Wires: d.Wires, Public: d.Public + 1, Secret: d.Secret,
		Hints: d.Hints, HasLogs: d.HasLogs, Names: f.names,
	}
	for i, c := range d.Commitments {
		own := constraint.Groth16Commitment{CommitmentIndex: c.Challenge, PublicAndCommitmentCommitted: c.Hashed, NbPublicCommitted: c.Public}
		for _, wire := range view[uint32](r, commitmentSection(i, "wires")) {
			own.PrivateCommitted = append(own.PrivateCommitted, int(wire))
		}
		f.Circuit.Commitments = append(f.Circuit.Commitments, own)
	}
	if r.err != nil {
		return nil, r.err
	}
	if err := f.Circuit.CheckDamage(); err != nil {
		return nil, err
	}
	if f.IsCircom() {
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

// IsCircom reports whether the key is circom's, and not gnark's.
func (f *File) IsCircom() bool { return f.directory.System == circomSystem }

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
func (f *File) Shape() ops.KeyShape {
	bytes := func(name string) int { return f.directory.Sections[name].Bytes }
	s := ops.KeyShape{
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
	if r.err != nil {
		return nil, r.err
	}
	if err := json.Unmarshal(text, &names); err != nil {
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
func (f *File) VerifyingKey() (*gnarkfile.VerifyingKey, error) {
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
	return &vk, nil
}

// SetupPoints returns the bytes of α, β and δ, which tell one setup from another.
func (f *File) SetupPoints() ([]byte, error) {
	r := &reader{File: f}
	points := slices.Concat(view[byte](r, "key.g1"), view[byte](r, "key.g2"))
	return points, r.err
}
