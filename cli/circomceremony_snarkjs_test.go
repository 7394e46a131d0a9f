package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// writesSame runs a line that writes OUT, and compares that with a file of snarkjs's.
func writesSame(t *testing.T, theirs, line string, more ...string) outcome {
	t.Helper()
	o := succeed(t, strings.Replace(line, "OUT", "ours", 1)+" --force", more...)
	require.True(t, bytes.Equal(load(t, theirs), load(t, "ours")), "prove %s differs from snarkjs", line)
	return o
}

// saveCircuit writes a .r1cs whose last rows have every wire on each side, and whose others are empty.
func saveCircuit[F comparable](t *testing.T, name string, f *curve.Field[F], emptyRows, fullRows, wires, public int) {
	coefficients := []F{*new(F), f.One, *f.Neg(new(F), &f.One), *f.Inverse(new(F), f.SetUint64(new(F), 3))}
	var m circuit.Matrices[F]
	for side := range m {
		m[side] = &sparse.Matrix[F]{Columns: wires, Starts: make([]uint32, emptyRows+1), Coefficients: coefficients}
		for row := range fullRows {
			for wire := range wires {
				m[side].Terms = append(m[side].Terms, sparse.Term{Coefficient: uint32((side + row + wire) % 4), Column: uint32(wire)})
			}
			m[side].Starts = append(m[side].Starts, uint32(len(m[side].Terms)))
		}
	}
	save(t, name, circomfile.EncodeCircuit(f, m, public))
}

func TestACeremonySharedWithSnarkjs(t *testing.T) {
	snarkjs := testenv.Snarkjs(t, "snarkjs")
	shareCeremony(t, snarkjs, curve.BN254, "bn128")
	shareCeremony(t, snarkjs, curve.BLS12381, "bls12381")
}

func shareCeremony[F, G1, G2 comparable](t *testing.T, snarkjs func(string) string, on *curve.Curve[F, G1, G2], curveName string) {
	name := strings.Repeat("é", 61) + "😀😀" // snarkjs cuts it within the last character.
	ceremonyWorkspace(t, on.ID, "ptn "+curveName+" 4 0.ptau", "ptc 0.ptau 1.ptau -e=x -n=ours")
	saveCircuit(t, "empty.r1cs", on.Fr, 0, 0, 1, 1)
	saveCircuit(t, "public.r1cs", on.Fr, 0, 1, 3, 3)
	saveCircuit(t, "unused.r1cs", on.Fr, 1, 0, 3, 1)
	snarkjs(fmt.Sprintf(`const {powersOfTau, zKey} = snarkjs, name = %q;
		await powersOfTau.newAccumulator(await snarkjs.curves.getCurveFromName(%q), 4, "new.ptau");
		await powersOfTau.beacon("0.ptau", "first.ptau", "", "ff", 10);
		await powersOfTau.contribute("1.ptau", "2.ptau", "theirs", "x");
		await powersOfTau.beacon("2.ptau", "3.ptau", name, "0102", 11);
		await powersOfTau.preparePhase2("3.ptau", "final.ptau");
		await powersOfTau.truncate("final.ptau", "cut");
		await powersOfTau.preparePhase2("cut03.ptau", "exact.ptau");
		for (const powers of ["final", "cut03", "exact"]) await zKey.newZKey("circuit.r1cs", powers + ".ptau", powers + ".zkey");
		for (const circuit of ["empty", "public", "unused"]) await zKey.newZKey(circuit + ".r1cs", "cut02.ptau", circuit + ".zkey");
		await zKey.contribute("final.zkey", "1.zkey", "theirs", "x");
		await zKey.beacon("1.zkey", "2.zkey", name, "0102", 11);`, name, curveName))

	writesSame(t, "new.ptau", "ptn "+curveName+" 4 OUT")
	writesSame(t, "first.ptau", "ptb 0.ptau OUT ff 10")
	writesSame(t, "3.ptau", "ptb 2.ptau OUT 0102 11", "-n="+name)
	writesSame(t, "final.ptau", "pt2 3.ptau OUT")
	require.Contains(t, writesSame(t, "exact.ptau", "pt2 cut03.ptau OUT").stderr, "truncated from power 4")
	writesSame(t, "2.zkey", "zkb 1.zkey OUT 0102 11", "-n="+name)
	for _, powers := range []string{"final", "cut03", "cut01"} {
		succeed(t, "ptv "+powers+".ptau")
	}
	for _, c := range [][3]string{
		{"circuit", "final", "final"},
		{"circuit", "cut03", "cut03"},
		{"circuit", "exact", "exact"},
		{"empty", "cut02", "empty"},
		{"public", "cut02", "public"},
		{"unused", "cut02", "unused"},
	} {
		inputs := c[0] + ".r1cs " + c[1] + ".ptau "
		writesSame(t, c[2]+".zkey", "g16s "+inputs+"OUT")
		succeed(t, "zkc ours next.zkey -e=x --force")
		succeed(t, "zkv "+inputs+"next.zkey")
	}

	ptauReceipt, keyReceipt := succeed(t, "ptc 3.ptau 4.ptau -e=x --json").stdout, succeed(t, "zkc 2.zkey 3.zkey -e=x --json").stdout
	log := snarkjs(`const {powersOfTau, zKey} = snarkjs, logger = {info: console.log, warn() {}, debug() {}, error: console.log};
		assert(await powersOfTau.verify("4.ptau", logger));
		assert(await zKey.verifyFromR1cs("circuit.r1cs", "final.ptau", "3.zkey", logger));
		await zKey.exportBellman("3.zkey", "challenge");
		await zKey.bellmanContribute(await snarkjs.curves.getCurveFromName("` + curveName + `"), "challenge", "response", "x");
		await zKey.importBellman("3.zkey", "response", "circuit_final.zkey", "Bellman");`)
	for _, receipt := range []string{ptauReceipt, keyReceipt} {
		_, hash, _ := strings.Cut(receipt, `"hash":"`)
		require.Contains(t, strings.Join(strings.Fields(log), ""), hash[:2*circomfile.HashBytes])
	}
	succeed(t, "zkv circuit.r1cs final.ptau")
	succeed(t, "zkvi final.zkey cut03.ptau")
	succeed(t, "groth16 prove")
}

func TestACeremonyFromOldSnarkjs(t *testing.T) {
	old, current := testenv.Snarkjs(t, "snarkjs-0.4.16"), testenv.Snarkjs(t, "snarkjs")
	ceremonyWorkspace(t, ecc.BN254, "ptn bn128 3 0.ptau")
	old(`await snarkjs.powersOfTau.contribute("0.ptau", "1.ptau", "old", "x");
		await snarkjs.powersOfTau.preparePhase2("1.ptau", "powersoftau.ptau");
		await snarkjs.zKey.newZKey("circuit.r1cs", "powersoftau.ptau", "old.zkey");
		await snarkjs.zKey.contribute("old.zkey", "1.zkey", "old", "x");`)
	succeed(t, "ptv powersoftau.ptau")
	succeed(t, "zkc 1.zkey circuit_final.zkey -e=x")
	succeed(t, "groth16 setup")
	for _, line := range []string{"zkey verify", "zkey verify init", "zkey verify init old.zkey"} {
		require.Contains(t, succeed(t, line).stdout, "An old version of snarkjs began this ceremony")
	}
	const verify = `console.log(await snarkjs.zKey.verifyFromInit(%q, "powersoftau.ptau", "circuit_final.zkey"));`
	require.Contains(t, old(fmt.Sprintf(verify, "old.zkey")), "true")
	require.Contains(t, current(fmt.Sprintf(verify, "circuit_0000.zkey")), "false")
	succeed(t, "groth16 prove")
}

// From a domain of 2^15 on, snarkjs hashes one more point, which a .ptau of just that power lacks.
func TestANewKeyOnALargeDomainIsSnarkjss(t *testing.T) {
	snarkjs := testenv.Snarkjs(t, "snarkjs")
	compareLargeKey(t, snarkjs, curve.BN254)
	compareLargeKey(t, snarkjs, curve.BLS12381)
}

func compareLargeKey[F, G1, G2 comparable](t *testing.T, snarkjs func(string) string, on *curve.Curve[F, G1, G2]) {
	ceremonyWorkspace(t, on.ID)
	saveCircuit(t, "circuit.r1cs", on.Fr, 1<<14-2, 4, 5, 2)
	for _, power := range []int{15, 16} {
		require.NoError(t, output.Write(output.File{Path: fmt.Sprint(power, ".ptau"), Content: sparsePowers(on, power)}))
	}
	snarkjs(`for (const power of [15, 16]) await snarkjs.zKey.newZKey("circuit.r1cs", power + ".ptau", power + ".zkey");`)
	writesSame(t, "15.zkey", "g16s circuit.r1cs 15.ptau OUT")
	writesSame(t, "16.zkey", "g16s circuit.r1cs 16.ptau OUT")
}

// sparsePowers is a prepared file of valid points that are no powers. All but those near multiples of 2^14 are at
// infinity, which makes it quick to write and to check.
func sparsePowers[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], power int) output.Func {
	return func(to io.Writer) (int64, error) {
		w := circomfile.NewTauWriter(to, on.Info, power, true)
		for _, s := range []circomfile.TauSection{2, 3, 4, 5, 6, 12, 13, 14, 15} {
			if s.PointBytes(on.Info) == curve.SizeOf[G1]() {
				w.Section(int(s), sparsePoints(on.G1, s.Points(power)))
			} else {
				w.Section(int(s), sparsePoints(on.G2, s.Points(power)))
			}
		}
		return 0, w.TauContributions(nil)
	}
}

func sparsePoints[F, P comparable](g *curve.Group[F, P], n int) []byte {
	points, next := make([]P, n), g.Generator
	for i := range points {
		if (i+8)%(1<<14) < 16 {
			points[i], next = next, g.Add(next, next)
		}
	}
	return curve.Bytes(points)
}

// snarkjs saves a hash's state with stale bytes, which depend on its pieces of a megabyte.
func TestABeaconOnLargePowersIsSnarkjss(t *testing.T) {
	if os.Getenv("GNITRO_TEST_LARGE_CIRCUITS") == "" {
		t.Skip("takes snarkjs minutes: set GNITRO_TEST_LARGE_CIRCUITS=1")
	}
	snarkjs := testenv.Snarkjs(t, "snarkjs")
	for _, arguments := range []string{"bn128 15", "bls12381 14"} {
		ceremonyWorkspace(t, ecc.BN254, "ptn "+arguments+" 0.ptau")
		snarkjs(`await snarkjs.powersOfTau.beacon("0.ptau", "1.ptau", "", "01", 10);`)
		writesSame(t, "1.ptau", "ptb 0.ptau OUT 01 10")
	}
}
