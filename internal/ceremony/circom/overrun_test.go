package circom_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestTheOverrunIsSnarkjssOnManyPoints(t *testing.T) {
	compareOverrun(t, curve.BN254, "bn128")
	compareOverrun(t, curve.BLS12381, "bls12381")
}

func compareOverrun[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2], name string) {
	r := newRunnerWithoutCircuit(t, on.Info)
	beyond := r.powers(r.newPowers(1)).BeyondTauG1()
	var points, want []string
	for p, i := on.G1.Generator, 0; i < 200; p, i = on.G1.Add(p, p), i+1 {
		points = append(points, hex.EncodeToString(curve.Bytes([]G1{p})))
		want = append(want, hex.EncodeToString(circom.OverrunDifference(on.Base, beyond, curve.Bytes([]G1{on.G1.Neg(p)}))))
	}
	require.Equal(t, want, strings.Fields(testenv.Snarkjs(t, "snarkjs")(fmt.Sprintf(`
		const {G1} = await snarkjs.curves.getCurveFromName(%q), bytes = text => new Uint8Array(Buffer.from(text, "hex"));
		for (const point of %q.split(" ")) {
			const difference = await G1.batchToAffine(G1.sub(bytes("%x"), bytes(point)));
			console.log(Buffer.from(await G1.batchLEMtoU(difference)).toString("hex"));
		}`, name, strings.Join(points, " "), beyond))))
}
