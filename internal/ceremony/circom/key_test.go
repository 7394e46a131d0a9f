package circom_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// phase2 is a ceremony on the cubic circuit.
type phase2 struct {
	runner
	ptau, initial, final []byte
}

func newPhase2(t *testing.T, on curve.Info, contributors ...circom.Contributor) phase2 {
	c := phase2{runner: newRunner(t, on)}
	c.ptau = c.phase1(cubicPower, alice)
	c.initial = c.must(c.newKey(c.ptau))
	c.final = c.initial
	for _, by := range contributors {
		c.final = c.must(c.contributeToKey(c.final, by))
	}
	require.NoError(t, c.verifyKey(c.final, c.ptau))
	require.NoError(t, c.verifyKeyFrom(c.final, c.initial, c.ptau))
	return c
}

// refuse requires both ways of verifying to fail.
func (c phase2) refuse(message string, zkey []byte) {
	c.Helper()
	require.ErrorContains(c, c.verifyKey(zkey, c.ptau), message)
	require.ErrorContains(c, c.verifyKeyFrom(zkey, c.initial, c.ptau), message)
}

func TestEachChangedPointOfAKeyIsRefused(t *testing.T) {
	circom.SetChunkPoints(t, 5)
	changeKey(t, curve.BN254)
	changeKey(t, curve.BLS12381)
}

func changeKey[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2]) {
	c := newPhase2(t, on.Info, alice)
	for _, id := range []int{circomfile.InputsSection, circomfile.ASection, circomfile.B1Section, circomfile.CSection, circomfile.HSection} {
		changeEachKeyPoint(c, on.G1, id)
	}
	changeEachKeyPoint(c, on.G2, circomfile.B2Section)

	points := 3*curve.SizeOf[G1]() + 3*curve.SizeOf[G2]()
	for _, change := range recordChanges(on, "112212", on.G1.Generator, on.G2.Generator) {
		c.refuse("section 2 (header): ", edit(c.final, circomfile.HeaderSection, func(header []byte) { change(header[len(header)-points:]) }))
	}
	outside := edit(c.final, circomfile.HeaderSection, func(header []byte) { shift(on.G2, len(header)-curve.SizeOf[G2](), torsion(on.G2))(header) })
	c.refuse("section 2 (header): δ: in G2, point 0 is outside the subgroup", outside)
	require.ErrorContains(t, c.contributeToKey(outside, bob).err, "outside the subgroup")

	for _, fromEnd := range []int{32, 36, 40, 44} { // These are a coefficient, a wire, a row and a matrix.
		c.refuse("section 4 (matrices)", edit(c.final, circomfile.MatricesSection, func(entries []byte) { entries[len(entries)-fromEnd] ^= 1 }))
	}
	c.refuse("section 9 (H): ", edit(c.final, circomfile.HSection, func(h []byte) { hideInLastPower(t, on, curve.View[G1](h), 2) }))

	otherHash := edit(c.initial, circomfile.CeremonySection, func(section []byte) { section[0]++ })
	c.refuse("section 10 (contributions): the circuit hash", c.must(c.contributeToKey(otherHash, bob)))
	require.ErrorContains(t, c.verifyKeyFrom(c.final, otherHash, c.ptau), "the initial key: section 10")
	require.ErrorContains(t, c.verifyKeyFrom(c.final, c.final, c.ptau), "the initial key: it has contributions")
}

func changeEachKeyPoint[F, P comparable](c phase2, g *curve.Group[F, P], id int) {
	name := circomfile.KeySectionName(id)
	for offset := 0; offset < len(c.key(c.final).Section(id)); offset += curve.SizeOf[P]() {
		c.refuse(name, edit(c.final, id, shift(g, offset, g.Generator)))
	}
	c.refuse(name, edit(c.final, id, func(section []byte) { clear(section) }))
	if !g.HasCofactor() {
		return
	}
	leave := shift(g, curve.SizeOf[P](), torsion(g))
	c.refuse(name, edit(c.final, id, leave))
	if id == circomfile.CSection || id == circomfile.HSection {
		c.refuse(name+": point 1 is outside the subgroup", edit(c.final, id, leave))
		require.ErrorContains(c, c.contributeToKey(edit(c.final, id, leave), bob).err, name+": point 1 is outside the subgroup")
	}
	require.ErrorContains(c, c.verifyKeyFrom(edit(c.final, id, leave), edit(c.initial, id, leave), c.ptau), name+": point 1 is outside the subgroup")
}

func TestAChangedHistoryOfAKeyIsRefused(t *testing.T) {
	changeKeyHistory(t, curve.BN254)
	changeKeyHistory(t, curve.BLS12381)
}

func changeKeyHistory[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2]) {
	ceremony := newPhase2(t, on.Info, alice, bob, beacon)
	_, list, err := ceremony.key(ceremony.final).Ceremony()
	require.NoError(t, err)
	a, b, c := list[0], list[1], list[2]
	refuse := func(message string, list ...circomfile.Contribution) {
		t.Helper()
		ceremony.refuse(message, ceremony.withKeyList(ceremony.final, list...))
	}
	require.Equal(t, ceremony.final, ceremony.withKeyList(ceremony.final, a, b, c))
	refuse("δ is not 1, and there is no contribution")
	refuse(`contribution #1 "Bob": its transcript`, b, a, c)
	refuse(`contribution #1 "Bob": its transcript`, b, c)
	refuse("contribution #2: its transcript", a, c)
	refuse(`δ is not that of contribution #2 "Bob", which is the last`, a, b)
	refuse(`contribution #2 "Alice": its transcript`, a, a, b, c)
	refuse("contribution #4: its transcript", a, b, c, c)

	const groups = "1112"
	for _, change := range recordChanges(on, groups, on.G1.Generator, on.G2.Generator) {
		refuse(`contribution #2 "Bob": its `, a, changed(b, change), c)
	}
	for i, change := range recordChanges(on, groups, torsion(on.G1), torsion(on.G2)) {
		if groups[i] == '2' || on.G1.HasCofactor() {
			refuse("outside the subgroup", a, b, changed(c, change))
		}
	}
	refuse(`contribution #1 "Alice": in G1, point 0 is at infinity`, changed(a, func(record []byte) { clear(record) }), b, c)
	b.Beacon = c.Beacon
	refuse(`contribution #2 "Bob": its secrets are not those of its beacon`, a, b, c)
	c.Beacon = &circomfile.Beacon{Value: c.Beacon.Value, Exponent: 63}
	refuse("contribution #3: its beacon takes too many hashes", a, list[1], c)
}

func TestAKeyIsRefusedWithOtherInputs(t *testing.T) {
	c := newPhase2(t, curve.BN254.Info, alice)
	require.ErrorContains(t, c.verifyKey(c.final, c.phase1(cubicPower, bob)), "α or β is not that of this .ptau")
	require.ErrorContains(t, c.verifyKeyFrom(c.final, c.initial, c.phase1(cubicPower, bob)), "α or β is not that of this .ptau")
	public := c.phase1(cubicPower)
	require.ErrorContains(t, c.verifyKey(c.must(c.newKey(public)), public), "the .ptau has no contribution")
	require.ErrorContains(t, c.contributeToKey(testcircom.New(t, c.on.ID, testcircuits.Cubic).Zkey, bob).err, "does not come from a ceremony")

	r1cs := c.r1cs.Data
	parse := func(file []byte) {
		var err error
		c.r1cs, err = circomfile.ParseCircuit(file)
		require.NoError(t, err)
	}
	parse(edit(r1cs, 2, func(rows []byte) { rows[len(rows)-32]++ })) // This is in C, which a key does not hold.
	require.ErrorContains(t, c.verifyKey(c.final, c.ptau), "section 8 (C)")
	parse(testcircom.ProductR1CS)
	require.ErrorContains(t, c.verifyKey(c.final, c.ptau), "a domain of 8 points on bn254, and the circuit 5 wires, 1 public inputs and a domain of 4")
}

func TestANewKeyTakesNoPointOutsideItsSubgroup(t *testing.T) {
	on := curve.BLS12381
	r := newRunner(t, on.Info)
	ptau := r.phase1(cubicPower, alice)
	for _, used := range []struct {
		section circomfile.TauSection
		index   int
	}{{2, 14}, {4, 0}, {5, 0}, {6, 0}, {12, 7}, {12, 30}, {13, 8}, {14, 9}, {15, 10}} {
		size := used.section.PointBytes(on.Info)
		leave := shift(on.G1, used.index*size, torsion(on.G1))
		if size != circomfile.TauG1.PointBytes(on.Info) {
			leave = shift(on.G2, used.index*size, torsion(on.G2))
		}
		bad := curve.BadPoint{Index: used.index, Fault: curve.OutsideSubgroup}
		require.ErrorContains(t, r.newKey(edit(ptau, used.section, leave)).err, "the .ptau's "+used.section.String()+": "+bad.Error())
	}
}

func FuzzKeyCeremony(f *testing.F) {
	zkey := testcircom.ProductKey(f)
	f.Add(testcircom.Sections(zkey)[circomfile.CeremonySection])
	f.Add(append(make([]byte, circomfile.HashBytes), append(testcircom.Words(1), make([]byte, 5*64+circomfile.HashBytes+8)...)...))
	f.Fuzz(func(t *testing.T, contributions []byte) {
		sections := testcircom.Sections(zkey)
		sections[circomfile.CeremonySection] = contributions
		r := newRunnerWithoutCircuit(t, curve.BN254.Info)
		require.Error(t, r.contributeToKey(join(zkey, sections), bob).err, "no list leads to a one-party key's δ")
	})
}
