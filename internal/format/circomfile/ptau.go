package circomfile

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"

	"github.com/gnitro/gnitro/internal/curve"
)

// PowersOfTau is a .ptau file whose sections have the lengths that its header says. No point has been checked.
type PowersOfTau struct {
	Curve curve.Info
	// Power is log2 of the largest domain that the file serves.
	Power int
	// CeremonyPower is the power at which the contributions were made. It exceeds Power in a truncated file.
	CeremonyPower int
	// Prepared holds if the file has the Lagrange bases.
	Prepared      bool
	Contributions []Contribution

	file container
}

// TauSection is the number of a section of a .ptau file.
type TauSection uint32

// The sections with the powers, and the one with the contributions.
const (
	tauHeaderSection TauSection = 1 + iota
	TauG1
	TauG2
	AlphaTauG1
	BetaTauG1
	BetaG2
	TauContributions
)

// Lagrange is the section with the Lagrange bases of this section's powers.
func (s TauSection) Lagrange() TauSection { return s + 10 }

var lagrangeSections = []TauSection{TauG1.Lagrange(), TauG2.Lagrange(), AlphaTauG1.Lagrange(), BetaTauG1.Lagrange()}

var tauSectionNames = []string{
	"header", "tauG1", "tauG2", "alphaTauG1", "betaTauG1", "betaG2", "contributions", "unused", "unused", "unused", "unused",
	"Lagrange tauG1", "Lagrange tauG2", "Lagrange alphaTauG1", "Lagrange betaTauG1",
}

// Name is what snarkjs calls the section.
func (s TauSection) Name() string { return tauSectionNames[s-1] }

// String is the section's number and name, for messages.
func (s TauSection) String() string { return container{names: tauSectionNames}.name(uint32(s)) }

// Points is the number of points that a section has in a file of some power.
func (s TauSection) Points(power int) int {
	switch s {
	case TauG1, TauG2.Lagrange(), AlphaTauG1.Lagrange(), BetaTauG1.Lagrange():
		return 2<<power - 1
	case TauG1.Lagrange():
		return 4<<power - 1
	case BetaG2:
		return 1
	}
	return 1 << power
}

// PointBytes is the size of each of the section's points.
func (s TauSection) PointBytes(on curve.Info) int {
	if s == TauG2 || s == BetaG2 || s == TauG2.Lagrange() {
		return on.PointBytes(1, curve.InMemory)
	}
	return on.PointBytes(0, curve.InMemory)
}

// MaxPower is the greatest power that snarkjs starts a ceremony with.
const MaxPower = 28

// ParsePowersOfTau returns a file that refers to data, and reads none of its sections of points.
func ParsePowersOfTau(data []byte) (*PowersOfTau, error) {
	file, err := split(data, "ptau", 1, tauSectionNames...)
	if err != nil {
		return nil, err
	}
	p := &PowersOfTau{file: file}
	if err := p.readHeader(file.cursor(uint32(tauHeaderSection))); err != nil {
		return nil, err
	}
	sections := []TauSection{TauG1, TauG2, AlphaTauG1, BetaTauG1, BetaG2}
	for _, s := range lagrangeSections {
		_, present := file.sections[uint32(s)]
		p.Prepared = p.Prepared || present
	}
	if p.Prepared {
		sections = append(sections, lagrangeSections...)
	}
	for _, s := range sections {
		r := file.cursor(uint32(s))
		if r.all(s.Points(p.Power), s.PointBytes(p.Curve)); r.err != nil {
			return nil, r.err
		}
	}
	g1, g2 := TauG1.PointBytes(p.Curve), TauG2.PointBytes(p.Curve)
	p.Contributions, err = readContributions(file.cursor(uint32(TauContributions)), 9*g1+5*g2+HashStateBytes+HashBytes)
	return p, err
}

func (p *PowersOfTau) readHeader(r *cursor) error {
	modulus, size := r.modulus()
	p.Power, p.CeremonyPower = int(r.u32()), int(r.u32())
	if r.all(0, 0); r.err != nil {
		return r.err
	}
	for _, on := range curve.All {
		if curveNames[on.ID] != "" && on.Base.Modulus.Cmp(modulus) == 0 && on.Base.Bytes() == size {
			p.Curve = on
		}
	}
	switch {
	case p.Curve.Base.Modulus == nil:
		return fmt.Errorf("its coordinates have the modulus %#x, and %s", modulus, supported)
	case p.Power < 1 || p.Power > p.CeremonyPower || p.CeremonyPower > MaxPower:
		return fmt.Errorf("it claims power %d of a ceremony of power %d, and powers go from 1 to the ceremony's, which is at most %d",
			p.Power, p.CeremonyPower, MaxPower)
	}
	return nil
}

// Serves fails unless the file has the powers for a circuit on that curve, whose domain has so many points.
func (p *PowersOfTau) Serves(on curve.Info, domain int) error {
	if p.Curve.ID != on.ID {
		return fmt.Errorf("the .ptau is for another curve: it is on %s, and the circuit on %s", p.Curve.ID, on.ID)
	}
	if needed := bits.Len(uint(domain - 1)); needed > p.Power {
		return fmt.Errorf("the .ptau is too small: it has power %d, and the circuit's domain of %d points needs power %d", p.Power, domain, needed)
	}
	return nil
}

// RequirePrepared fails for a file that lacks the Lagrange bases.
func (p *PowersOfTau) RequirePrepared() error {
	if !p.Prepared {
		return errors.New("the .ptau is not prepared for phase 2: run 'prove powersoftau prepare phase2' on it")
	}
	return nil
}

// TauPoints returns a section in place. P is the type of its points.
func TauPoints[P comparable](p *PowersOfTau, s TauSection) []P {
	return curve.View[P](p.file.sections[uint32(s)])
}

// BeyondTauG1 returns the bytes of one more point of that section, as snarkjs reads them from a file in its own order:
// they are the next section's number and length, and the start of its first point.
func (p *PowersOfTau) BeyondTauG1() []byte {
	var next bytes.Buffer
	w, points := &Writer{to: &next}, TauPoints[byte](p, TauG2)
	w.StartSection(int(TauG2), len(points))
	w.write(points[:TauG1.PointBytes(p.Curve)-next.Len()])
	return next.Bytes()
}

// LagrangeBasis returns in place what a prepared file has for the powers of a section on a domain of n points, in
// snarkjs's order of those. TauG1 has domains of up to twice the file's size.
func LagrangeBasis[P comparable](p *PowersOfTau, s TauSection, n int) []P {
	return TauPoints[P](p, s.Lagrange())[n-1 : 2*n-1]
}
