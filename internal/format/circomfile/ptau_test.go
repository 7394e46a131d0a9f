package circomfile

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
)

// tauFile is a prepared file of power 2 with a beacon, whose points are all zeros. change may alter its sections.
func tauFile(on curve.Info, change func(sections map[TauSection][]byte)) []byte {
	g1, g2 := on.PointBytes(0, curve.InMemory), on.PointBytes(1, curve.InMemory)
	parameters := []byte{nameTag, 2, 0x1b, 'c', exponentTag, 10, beaconTag, 1, 7}
	sections := map[TauSection][]byte{
		1: slices.Concat(modulusBytes(on.Base), words(2, 3)),
		7: slices.Concat(words(1), make([]byte, 9*g1+5*g2+216+64), words(beaconType, len(parameters)), parameters),
	}
	for s, length := range map[TauSection]int{2: 7 * g1, 3: 4 * g2, 4: 4 * g1, 5: 4 * g1, 6: g2, 12: 15 * g1, 13: 7 * g2, 14: 7 * g1, 15: 7 * g1} {
		sections[s] = make([]byte, length)
	}
	if change != nil {
		change(sections)
	}
	var file bytes.Buffer
	w := &Writer{to: &file}
	w.write([]byte("ptau"), words(1, len(sections)))
	for _, s := range slices.Sorted(maps.Keys(sections)) {
		w.Section(int(s), sections[s])
	}
	return file.Bytes()
}

func TestPowersOfTauSayWhatTheyServe(t *testing.T) {
	on := curve.BN254.Info
	p, err := ParsePowersOfTau(tauFile(on, nil))
	require.NoError(t, err)
	require.Equal(t, []int{2, 3}, []int{p.Power, p.CeremonyPower})
	require.Equal(t, &Beacon{[]byte{7}, 10}, p.Contributions[0].Beacon)
	require.Equal(t, `contribution #1 "\x1bc"`, p.Contributions[0].Title(0))
	require.Len(t, LagrangeBasis[bn254.G1Affine](p, TauG1, 8), 8)
	require.NoError(t, p.RequirePrepared())
	require.NoError(t, p.Serves(on, 4))
	require.ErrorContains(t, p.Serves(on, 8), "too small: it has power 2, and the circuit's domain of 8 points needs power 3")
	require.ErrorContains(t, p.Serves(curve.BLS12381.Info, 4), "another curve: it is on bn254, and the circuit on bls12_381")

	p, err = ParsePowersOfTau(tauFile(on, func(s map[TauSection][]byte) {
		maps.DeleteFunc(s, func(id TauSection, _ []byte) bool { return id > TauContributions })
	}))
	require.NoError(t, err)
	require.ErrorContains(t, p.RequirePrepared(), "not prepared")
}

func TestDamagedPowersOfTauNameTheCause(t *testing.T) {
	on := curve.BLS12381.Info
	fromEnd := func(offset int, value byte) func(map[TauSection][]byte) {
		return func(s map[TauSection][]byte) { s[7][len(s[7])-offset] = value }
	}
	for message, change := range map[string]func(map[TauSection][]byte){
		"section 3 (tauG2) is cut short":              func(s map[TauSection][]byte) { s[3] = s[3][1:] },
		"section 14 (Lagrange alphaTauG1) is missing": func(s map[TauSection][]byte) { delete(s, 14) },
		"section 7 (contributions) is too long":       func(s map[TauSection][]byte) { s[7] = append(s[7], 0) },
		"section 7 (contributions) is cut short":      func(s map[TauSection][]byte) { s[7][3] = 0xff },
		"supported on bn254 and bls12_381":            func(s map[TauSection][]byte) { s[1][4]++ },
		"power 2 of a ceremony of power 1":            func(s map[TauSection][]byte) { s[1][len(s[1])-4] = 1 },
		"power 2 of a ceremony of power 64":           func(s map[TauSection][]byte) { s[1][len(s[1])-4] = 64 },
		"an exponent of at most 63":                   fromEnd(4, 64),
		"parameter 1 is unknown or out of order":      fromEnd(3, nameTag),
		"a parameter is cut short":                    fromEnd(2, 2),
		"its type 2 is unknown":                       fromEnd(17, 2),
	} {
		_, err := ParsePowersOfTau(tauFile(on, change))
		require.ErrorContains(t, err, message)
	}
	whole := tauFile(on, nil)
	for length := 4; length < len(whole); length++ {
		_, err := ParsePowersOfTau(whole[:length])
		require.ErrorContains(t, err, "cut short")
	}
}

func FuzzPowersOfTau(f *testing.F) {
	f.Add(tauFile(curve.BN254.Info, nil))
	f.Add(tauFile(curve.BLS12381.Info, nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := ParsePowersOfTau(data)
		if err != nil {
			return
		}
		require.Len(t, TauPoints[byte](p, TauG2), p.Curve.PointBytes(1, curve.InMemory)<<p.Power)
		if p.Prepared {
			require.Len(t, TauPoints[byte](p, TauG1.Lagrange()), p.Curve.PointBytes(0, curve.InMemory)*(4<<p.Power-1))
		}
		for i, c := range p.Contributions {
			require.NotRegexp(t, `\p{Cc}`, c.Title(i))
		}
	})
}
