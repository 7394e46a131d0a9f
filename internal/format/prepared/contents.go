package prepared

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/solver"
)

// Contents is all that a proof needs. A circom key has no System and no Solver.
type Contents[F, G1, G2 comparable] struct {
	System   *circuit.System[F]
	Matrices circuit.Matrices[F]
	Key      *provingkey.Key[G1, G2]
	Solver   solver.Cache[F]
}

var matrixNames = [3]string{"matrix.a", "matrix.b", "matrix.c"}

// Encode returns the file, which refers to c's arrays. vk may be nil.
func (c *Contents[F, G1, G2]) Encode(vk groth16.VerifyingKey, checked bool) (io.WriterTo, error) {
	s, k := c.System, c.Key
	original, err := s.Original()
	if err != nil {
		return nil, err
	}
	names, err := s.Names()
	if err != nil {
		return nil, err
	}
	d := newDraft(&s.Summary, k, c.Matrices)
	d.directory.Checked, d.directory.Solver = checked, c.Solver.Stamp
	d.sections["solver.words"], d.sections["solver.constants"] = curve.Bytes(c.Solver.Words), curve.Bytes(c.Solver.Constants)
	for i, own := range k.Commitments {
		info := s.Commitments[i]
		d.directory.Commitments = append(d.directory.Commitments, commitment{info.CommitmentIndex, info.PublicAndCommitmentCommitted, info.NbPublicCommitted})
		d.sections[commitmentSection(i, "wires")] = curve.Bytes(own.Basis.Wires)
		d.sections[commitmentSection(i, "basis")] = curve.Bytes(own.Basis.Points)
		d.sections[commitmentSection(i, "knowledge")] = curve.Bytes(own.Knowledge.Points)
	}
	if d.sections["names"], err = json.Marshal(names); err != nil {
		return nil, err
	}
	if err := d.put("circuit", original); err != nil || vk == nil {
		return d, err
	}
	return d, d.put("vk", vk)
}

// newDraft has what gnark's and circom's files share.
func newDraft[F, G1, G2 comparable](s *circuit.Summary, k *provingkey.Key[G1, G2], matrices circuit.Matrices[F]) *draft {
	d := &draft{
		directory{
			Curve: s.Curve.ID.String(), Gnark: s.Gnark, Rows: s.Rows, Wires: s.Wires, Public: s.Public - 1, Secret: s.Secret,
			Hints: s.Hints, HasLogs: s.HasLogs, Domain: k.DomainSize,
		},
		map[string][]byte{
			"coefficients": curve.Bytes(matrices[0].Coefficients),
			"key.g1":       curve.Bytes([]G1{k.Alpha}), "key.g2": curve.Bytes([]G2{k.Beta, k.Delta}), "key.z": curve.Bytes(k.Z),
		},
	}
	putPoints(d, "key.a", k.A)
	putPoints(d, "key.b", k.B)
	putPoints(d, "key.k", k.K)
	for i, m := range matrices {
		if m != nil {
			d.sections[matrixNames[i]+".starts"], d.sections[matrixNames[i]+".terms"] = curve.Bytes(m.Starts), curve.Bytes(m.Terms)
		}
	}
	return d
}

func (d *draft) put(name string, object io.WriterTo) error {
	var encoded bytes.Buffer
	_, err := object.WriteTo(&encoded)
	d.sections[name] = encoded.Bytes()
	return err
}

func putPoints[P comparable](d *draft, name string, p provingkey.WirePoints[P]) {
	d.sections[name+".points"], d.sections[name+".wires"] = curve.Bytes(p.Points), curve.Bytes(p.Wires)
}

func viewPoints[P comparable](r *reader, points, wires string) provingkey.WirePoints[P] {
	p := provingkey.WirePoints[P]{Points: view[P](r, points), Wires: view[uint32](r, wires)}
	if len(p.Wires) > 0 && int(slices.Max(p.Wires)) >= r.Circuit.Wires {
		r.err = cmp.Or(r.err, errInconsistent)
	}
	return p
}

var errInconsistent = errors.New("its sections do not fit each other")

// LoadGnark returns the contents in place. It leaves the original circuit unread, and the solver's arrays
// too where they are stale.
func LoadGnark[F, G1, G2 comparable](f *File) (c Contents[F, G1, G2], err error) {
	if c, err = load[F, G1, G2](f, matrixNames[:], f.directory.Domain-1); err != nil {
		return c, err
	}
	r := &reader{File: f}
	if c.Solver.Stamp = f.Solver(); c.Solver.Stale() == nil {
		c.Solver.Words, c.Solver.Constants = view[uint32](r, "solver.words"), view[F](r, "solver.constants")
	}
	if r.err != nil {
		return c, r.err
	}
	c.System, err = circuit.OpenLater(f.Circuit, c.Matrices[0].Coefficients, f.Original)
	return c, err
}

// load returns the key and the matrices in place.
func load[F, G1, G2 comparable](f *File, names []string, zPoints int) (c Contents[F, G1, G2], err error) {
	r := &reader{File: f}
	coefficients, first, second := view[F](r, "coefficients"), view[G1](r, "key.g1"), view[G2](r, "key.g2")
	c.Key = &provingkey.Key[G1, G2]{
		DomainSize: f.directory.Domain, Z: view[G1](r, "key.z"),
		A: viewPoints[G1](r, "key.a.points", "key.a.wires"),
		B: viewPoints[G2](r, "key.b.points", "key.b.wires"),
		K: viewPoints[G1](r, "key.k.points", "key.k.wires"),
	}
	for i := range f.Circuit.Commitments {
		c.Key.Commitments = append(c.Key.Commitments, provingkey.Commitment[G1]{
			Basis:     viewPoints[G1](r, commitmentSection(i, "basis"), commitmentSection(i, "wires")),
			Knowledge: viewPoints[G1](r, commitmentSection(i, "knowledge"), commitmentSection(i, "wires")),
		})
	}
	fits := len(first) == 1 && len(second) == 2 && len(c.Key.Z) == zPoints && c.Key.DomainSize >= f.Circuit.Rows
	for i, name := range names {
		m := &sparse.Matrix[F]{
			Columns: f.Circuit.Wires, Coefficients: coefficients,
			Starts: view[uint32](r, name+".starts"), Terms: view[sparse.Term](r, name+".terms"),
		}
		c.Matrices[i], fits = m, fits && m.Rows() == f.Circuit.Rows && m.InRange()
	}
	if _, err := ops.Log2(c.Key.DomainSize); r.err != nil || !fits || err != nil || c.Key.CheckLengths() != nil {
		return c, cmp.Or(r.err, errInconsistent)
	}
	c.Key.Alpha, c.Key.Beta, c.Key.Delta = first[0], second[0], second[1]
	return c, nil
}
