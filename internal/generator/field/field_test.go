package field

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// reference is circom's definition of each operator, on big.Int.
func reference(p *big.Int, op Op, x, y *big.Int) *big.Int {
	signed := func(v *big.Int) *big.Int {
		if v.Cmp(new(big.Int).Rsh(p, 1)) > 0 {
			return new(big.Int).Sub(v, p)
		}
		return v
	}
	z, order := new(big.Int), signed(x).Cmp(signed(y))
	mask := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), uint(p.BitLen())), big.NewInt(1))
	truths := map[Op]bool{
		Eq: order == 0, Neq: order != 0, Lt: order < 0, Gt: order > 0, Leq: order <= 0, Geq: order >= 0,
		Land: x.Sign() != 0 && y.Sign() != 0, Lor: x.Sign() != 0 || y.Sign() != 0, Lnot: x.Sign() == 0,
	}
	binary := map[Op]func(x, y *big.Int) *big.Int{Add: z.Add, Sub: z.Sub, Mul: z.Mul, Band: z.And, Bor: z.Or, Bxor: z.Xor}
	switch distance := new(big.Int).Abs(signed(y)); {
	case truths[op]:
		z.SetInt64(1)
	case binary[op] != nil:
		binary[op](x, y)
	case op == Neg:
		z.Neg(x)
	case op == Bnot:
		z.Xor(x, mask)
	case op == Pow:
		z.Exp(x, y, p)
	case op == Sqrt && big.Jacobi(x, p) == 1:
		z.Abs(signed(z.ModSqrt(x, p)))
	case op == Div && y.Sign() != 0:
		z.Mul(x, z.ModInverse(y, p))
	case op == Idiv && y.Sign() != 0:
		z.Div(x, y)
	case op == Mod && y.Sign() != 0:
		z.Mod(x, y)
	case op != Shl && op != Shr, distance.Cmp(big.NewInt(int64(p.BitLen()))) >= 0:
	case (op == Shl) == (signed(y).Sign() >= 0):
		z.And(z.Lsh(x, uint(distance.Uint64())), mask)
	default:
		z.Rsh(x, uint(distance.Uint64()))
	}
	return z.Mod(z, p)
}

// edges are next to powers of two and to p/2, with both signs, and have limbs of all ones, as long division dislikes.
func edges(f *Field) (values []*big.Int) {
	p := f.Curve.Scalar.Modulus
	centres := []*big.Int{big.NewInt(254), new(big.Int).Rsh(p, 1)}
	for _, k := range []uint{0, 31, 63, 64, 126, 127, 128, 192, 253, 254} {
		centres = append(centres, new(big.Int).Lsh(big.NewInt(1), k))
	}
	for _, centre := range centres {
		for step := range int64(3) {
			v := new(big.Int).Add(centre, big.NewInt(step-1))
			values = append(values, new(big.Int).Mod(v, p), v.Mod(v.Neg(v), p))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var x Element
		for i := range 1 + random.IntN(4) {
			x[i] = []uint64{0, 1 << 63, 1<<64 - 1, random.Uint64()}[random.IntN(4)]
		}
		values = append(values, new(big.Int).Mod(x.Big(), p))
	}
	return values
}

func TestOperatorsFollowTheirDefinitions(t *testing.T) {
	for _, f := range []*Field{BN254, BLS12381} {
		values := edges(f)
		for op := range Operators {
			seconds := values
			if op.IsUnary() {
				seconds = values[:1]
			}
			for _, x := range values {
				for _, y := range seconds {
					want := FromBig(reference(f.Curve.Scalar.Modulus, op, x, y))
					overX, overY, a, b := FromBig(x), FromBig(y), FromBig(x), FromBig(y)
					f.Apply(op, &overX, &overX, &b)
					f.Apply(op, &overY, &a, &overY)
					if overX != want || overY != want {
						t.Fatalf("operator %d on %v and %v: %v and %v, not %v", op, x, y, overX.Big(), overY.Big(), want.Big())
					}
				}
			}
		}
	}
}

func TestOtherPrimesAreNamed(t *testing.T) {
	_, err := Of(big.NewInt(101))
	require.ErrorContains(t, err, "101")
}
