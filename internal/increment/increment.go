// Package increment has the hints of gnark's three maptocurve_increment packages, which are new in v0.16.
//
// They map a message to a point of a curve. One coordinate is 256·message + k, with the least k for which the
// other exists. A circuit accepts any root as that other one, but what it computes from the point depends on
// which. So each hint picks the root that gnark's does.
package increment

import (
	"crypto/elliptic"
	"errors"
	"fmt"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/std/math/emulated"
)

const algebra = "github.com/consensys/gnark/std/algebra/"

// Hints has each hint under gnark's name for it.
var Hints = map[string]solver.Hint{
	algebra + "emulated/sw_emulated/maptocurve_increment.xIncrementHint": emulatedX,
	algebra + "emulated/sw_emulated/maptocurve_increment.yIncrementHint": emulatedY,
	algebra + "native/sw_bls12377/maptocurve_increment.yIncrementHint":   bls12377Y,
	algebra + "native/sw_grumpkin/maptocurve_increment.yIncrementHint":   grumpkinY,
}

// curve is y² = x³ + ax + b modulo p, where a is 0 or -3.
type curve struct{ p, a, b *big.Int }

var (
	bls12377       = curve{ecc.BLS12_377.BaseField(), new(big.Int), one}
	grumpkin       = curve{ecc.BN254.ScalarField(), new(big.Int), big.NewInt(-17)}
	emulatedCurves = []curve{
		{ecc.BN254.BaseField(), new(big.Int), three},
		{ecc.SECP256K1.BaseField(), new(big.Int), big.NewInt(7)},
		{elliptic.P256().Params().P, big.NewInt(-3), elliptic.P256().Params().B},
	}
)

func emulatedX(_ *big.Int, in, out []*big.Int) error { return onEmulated(in, out, curve.incrementX) }
func emulatedY(_ *big.Int, in, out []*big.Int) error { return onEmulated(in, out, curve.incrementY) }
func bls12377Y(_ *big.Int, in, out []*big.Int) error { return bls12377.incrementY(in, out) }
func grumpkinY(_ *big.Int, in, out []*big.Int) error { return grumpkin.incrementY(in, out) }

// onEmulated runs a search on the curve whose modulus the call names, with the limbs joined into numbers.
func onEmulated(in, out []*big.Int, search func(c curve, in, out []*big.Int) error) error {
	return emulated.UnwrapHint(in, out, func(p *big.Int, in, out []*big.Int) error {
		for _, c := range emulatedCurves {
			if c.p.Cmp(p) == 0 {
				return search(c, in, out)
			}
		}
		return fmt.Errorf("want the modulus of BN254, secp256k1 or P-256, got %v", p)
	})
}

// offsets is the number of values of k.
const offsets = 256

var errNoPoint = errors.New("no offset gives a point of the curve")

func checkShape(in, out []*big.Int, outputs int) error {
	if len(in) != 1 || len(out) != outputs {
		return fmt.Errorf("want 1 input and %d outputs, got %d and %d", outputs, len(in), len(out))
	}
	return nil
}

func (c curve) coordinate(message *big.Int, k int64) *big.Int {
	v := new(big.Int).Mul(message, big.NewInt(offsets))
	return v.Add(v, big.NewInt(k)).Mod(v, c.p)
}

// incrementX gives k, x, y and a square root of y. It needs p ≡ 3 (mod 4), where ModSqrt returns a power of
// its argument, so that the root of a square is a square again.
func (c curve) incrementX(in, out []*big.Int) error {
	if err := checkShape(in, out, 4); err != nil {
		return err
	}
	for k := range int64(offsets) {
		x := c.coordinate(in[0], k)
		square := new(big.Int).Mul(x, x)
		square.Add(square, c.a).Mul(square, x).Add(square, c.b).Mod(square, c.p)
		if y := new(big.Int).ModSqrt(square, c.p); y != nil {
			out[0].SetInt64(k)
			out[1].Set(x)
			out[2].Set(y)
			out[3].ModSqrt(y, c.p)
			return nil
		}
	}
	return errNoPoint
}

// incrementY gives k and x.
func (c curve) incrementY(in, out []*big.Int) error {
	if err := checkShape(in, out, 2); err != nil {
		return err
	}
	solve := cubeRoot
	if c.a.Sign() != 0 {
		solve = chebyshevRoot
	}
	for k := range int64(offsets) {
		t := c.coordinate(in[0], k)
		t.Mul(t, t).Sub(t, c.b).Mod(t, c.p)
		if x := solve(t, c.p); x != nil {
			out[0].SetInt64(k)
			out[1].Set(x)
			return nil
		}
	}
	return errNoPoint
}
