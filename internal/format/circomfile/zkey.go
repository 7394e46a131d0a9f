package circomfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/ops"
)

// Key is a .zkey file whose sections have the lengths that its header says.
type Key struct {
	// Circuit counts every wire as an input, and a row for each point of the domain.
	Circuit circuit.Summary
	Domain  int
	// Contributions is the number that the ceremony's second phase has had.
	Contributions int

	file                                         container
	alpha1, beta1, beta2, gamma2, delta1, delta2 []byte
	inputs, entries, a, b, c, h                  []byte
}

// The sections of a key.
const (
	protocolSection = 1 + iota
	HeaderSection
	InputsSection
	MatricesSection
	ASection
	B1Section
	B2Section
	CSection
	HSection
	CeremonySection
)

var keySectionNames = []string{"protocol", "header", "IC", "matrices", "A", "B in G1", "B in G2", "C", "H", "contributions"}

// KeySectionName is the number and the name of a key's section, for messages.
func KeySectionName(id int) string { return container{names: keySectionNames}.name(uint32(id)) }

const groth16Protocol = 1

var otherProtocols = map[uint32]string{2: "PLONK", 10: "FFLONK"}

// The solver and the kernels have 30 bits for an index, and a coset takes a root of twice the domain's order.
const (
	maxWires     = 1 << 30
	maxLogDomain = 29
)

// ParseKey returns a key that refers to data.
func ParseKey(data []byte) (*Key, error) {
	file, err := split(data, "zkey", 1, keySectionNames...)
	if err != nil {
		return nil, err
	}
	r := file.cursor(protocolSection)
	if protocol := r.u32(); r.err != nil {
		return nil, r.err
	} else if protocol != groth16Protocol {
		name := fmt.Sprint("protocol ", protocol)
		return nil, fmt.Errorf("it is a key for %s, and gnitro proves Groth16", cmp.Or(otherProtocols[protocol], name))
	}
	k := &Key{file: file}
	if err := k.readHeader(file.cursor(HeaderSection)); err != nil {
		return nil, err
	}

	s := &k.Circuit
	g1, g2 := s.Curve.PointBytes(0, curve.InMemory), s.Curve.PointBytes(1, curve.InMemory)
	points := func(id uint32, count, size int) []byte {
		r := file.cursor(id)
		defer func() { err = cmp.Or(err, r.err) }()
		return r.all(count, size)
	}
	k.inputs, k.a = points(InputsSection, s.Public, g1), points(ASection, s.Wires, g1)
	points(B1Section, s.Wires, g1)
	k.b, k.c, k.h = points(B2Section, s.Wires, g2), points(CSection, s.Secret, g1), points(HSection, k.Domain, g1)

	r = file.cursor(MatricesSection)
	k.entries = r.all(int(r.u32()), entryBytes)
	ceremony := file.cursor(CeremonySection) // A proof has no need of it.
	ceremony.take(HashBytes)
	k.Contributions = int(ceremony.u32())
	return k, cmp.Or(err, r.err)
}

// Section returns a section's bytes in place.
func (k *Key) Section(id int) []byte { return k.file.sections[uint32(id)] }

// Ceremony returns the hash of the key as it was before any contribution, and the contributions.
func (k *Key) Ceremony() (circuitHash Hash, list []Contribution, err error) {
	r := k.file.cursor(CeremonySection)
	copy(circuitHash[:], r.take(HashBytes))
	list, err = readContributions(r, 3*len(k.delta1)+len(k.delta2)+HashBytes)
	return circuitHash, list, err
}

// KeyPoints returns all of a key's points, with its lists in place, and no matrices.
func KeyPoints[F, G1, G2 comparable](k *Key) *snarkjs.Key[F, G1, G2] {
	return &snarkjs.Key[F, G1, G2]{
		Alpha1: curve.View[G1](k.alpha1)[0], Beta1: curve.View[G1](k.beta1)[0], Delta1: curve.View[G1](k.delta1)[0],
		Beta2: curve.View[G2](k.beta2)[0], Gamma2: curve.View[G2](k.gamma2)[0], Delta2: curve.View[G2](k.delta2)[0],
		Inputs: curve.View[G1](k.inputs), A: curve.View[G1](k.a), B1: curve.View[G1](k.Section(B1Section)), B2: curve.View[G2](k.b),
		C: curve.View[G1](k.c), H: curve.View[G1](k.h),
	}
}

func (k *Key) readHeader(r *cursor) error {
	base, size := r.modulus()
	on := r.scalars()
	if r.err == nil && (base.Cmp(on.Base.Modulus) != 0 || size != on.Base.Bytes()) {
		return fmt.Errorf("its scalars are those of %s, and its coordinates are not", on.ID)
	}
	wires, public, domain := int(r.u32()), int(r.u32()), int(r.u32())
	if r.err != nil {
		return r.err
	}
	g1, g2 := on.PointBytes(0, curve.InMemory), on.PointBytes(1, curve.InMemory)
	k.alpha1, k.beta1, k.beta2, k.gamma2, k.delta1, k.delta2 = r.take(g1), r.take(g1), r.take(g2), r.take(g2), r.take(g1), r.take(g2)
	k.Domain, k.Circuit = domain, Summary(on, domain, wires, public)
	switch {
	case public >= wires || wires >= maxWires:
		return fmt.Errorf("it claims %d public inputs among %d wires", public, wires)
	case domain == 0 || domain&(domain-1) != 0 || domain > 1<<min(on.Scalar.TwoAdicity(), maxLogDomain):
		return fmt.Errorf("its domain of %d points is no power of two that %s allows", domain, on.ID)
	}
	return r.err
}

// Summary describes a circuit whose witness has every wire. public leaves out the constant one.
func Summary(on curve.Info, rows, wires, public int) circuit.Summary {
	return circuit.Summary{
		Curve: on, Rows: rows, Wires: wires, Public: public + 1, Secret: wires - public - 1,
		Names: func() ([]string, error) { return nil, errors.New("a circom circuit's inputs have no names") },
	}
}

// Shape bounds the sizes of the key and the matrices, but for the longest row and the coefficients.
func (k *Key) Shape() ops.KeyShape {
	s, terms := &k.Circuit, len(k.entries)/entryBytes
	return ops.KeyShape{
		Curve: s.Curve, Domain: k.Domain, Wires: s.Wires, A: s.Wires, B: s.Wires, K: s.Secret, Z: k.Domain,
		Rows: s.Rows, Coefficients: 4, Terms: [3]int{terms},
	}
}

// VerifyingKey returns the one that the file holds, with its points checked.
func (k *Key) VerifyingKey() (gnarkfile.VerifyingKey, error) {
	on := k.Circuit.Curve
	r := newPointReader(on)
	read := r.read
	var inputs []point
	for data := range slices.Chunk(k.inputs, len(k.alpha1)) {
		inputs = append(inputs, read(data))
	}
	vk, err := verifyingKey(on, [6]point{read(k.alpha1), read(k.beta1), read(k.beta2), read(k.gamma2), read(k.delta1), read(k.delta2)}, inputs)
	if err := cmp.Or(r.err, err); err != nil {
		return vk, fmt.Errorf("the verifying key within it is damaged: %w", err)
	}
	return vk, nil
}
