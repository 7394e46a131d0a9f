package pasta_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/conformance"
	"github.com/gnitro/gnitro/poly/pasta"
)

type either interface{ pasta.Fp | pasta.Fq }

type element[F either] interface {
	*F
	fmt.Stringer
	SetOne() *F
	SetUint64(x uint64) *F
	SetBigInt(x *big.Int) *F
	SetRandom() (*F, error)
	SetLittleEndian(encoded []byte) error
	LittleEndian() [32]byte
	BigInt(result *big.Int) *big.Int
	IsZero() bool
	Equal(x *F) bool
	Add(x, y *F) *F
	Sub(x, y *F) *F
	Mul(x, y *F) *F
	Neg(x *F) *F
	Double(x *F) *F
	Square(x *F) *F
	Inverse(x *F) *F
	Exp(x F, k *big.Int) *F
}

// The values are MODULUS, ROOT_OF_UNITY and ZETA of the pasta_curves crate.
func TestConstantsAreThoseOfPastaCurves(t *testing.T) {
	require.Equal(t, []string{
		"40000000000000000000000000000000224698fc094cf91b992d30ed00000001",
		"2bce74deac30ebda362120830561f81aea322bf2b7bb7584bdad6fabd87ea32f",
		"12ccca834acdba712caad5dc57aab1b01d1f8bd237ad31491dad5ebdfdfe4ab9",
	}, constants[pasta.Fp](t))
	require.Equal(t, []string{
		"40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001",
		"2de6a9b8746d3f589e5c4dfd492ae26e9bb97ea3c106f049a70e2c1102b6d05f",
		"06819a58283e528e511db4d81cf70f5a0fed467d47c033af2aa9d2e050aa0e4f",
	}, constants[pasta.Fq](t))
}

func constants[F either, PF element[F]](t *testing.T) (hex []string) {
	pasta.Modulus[F]().SetInt64(0) // It is the caller's own copy.
	root, err := pasta.RootOfUnity[F](1 << 32)
	require.NoError(t, err)
	zeta := pasta.Zeta[F]()
	for _, x := range []*big.Int{pasta.Modulus[F](), PF(&root).BigInt(new(big.Int)), PF(&zeta).BigInt(new(big.Int))} {
		hex = append(hex, fmt.Sprintf("%064x", x))
	}
	return hex
}

func TestRootOfUnityNeedsTheSizeOfADomain(t *testing.T) {
	for _, n := range []uint64{0, 3, 1<<32 + 1, 1 << 33} {
		_, err := pasta.RootOfUnity[pasta.Fp](n)
		require.EqualError(t, err, fmt.Sprint("expected a power of two up to 2^32 as the order of a root of unity, found ", n))
	}
}

func TestAgreesWithBigIntegers(t *testing.T) {
	testField(t, curve.PastaFp)
	testField(t, curve.PastaFq)
}

type fieldTest[F either, PF element[F]] struct {
	curve.FieldInfo
	integers []*big.Int
}

// testField takes each edge value as an integer, and as the limbs of one, which are what carries see.
func testField[F either, PF element[F]](t *testing.T, field *curve.Field[F]) {
	f := fieldTest[F, PF]{FieldInfo: field.FieldInfo}
	for _, edge := range conformance.EdgeValues(f.Modulus, rand.New(rand.NewPCG(1, 9))) {
		limbs := make([]F, 1)
		copy(curve.Bytes(limbs), littleEndian(edge))
		f.integers = append(f.integers, edge, conformance.Integers(limbs[0], f.FieldInfo)[0])
	}
	t.Run(f.Name+"/pairs", f.pairs)
	t.Run(f.Name+"/single", f.single)
	t.Run(f.Name+"/conversions", f.conversions)
	t.Run(f.Name+"/refusals", f.refusals)
	t.Run(f.Name+"/random", f.random)
}

func littleEndian(x *big.Int) []byte {
	digits := x.FillBytes(make([]byte, 32))
	slices.Reverse(digits)
	return digits
}

// element makes x's Montgomery form with big.Int alone.
func (f fieldTest[F, PF]) element(x *big.Int) PF {
	z := conformance.FromIntegers[F](f.FieldInfo, x)
	return &z
}

// pairs writes each result over one of the operands.
func (f fieldTest[F, PF]) pairs(t *testing.T) {
	for _, a := range f.integers {
		for _, b := range f.integers {
			x, y := *f.element(a), *f.element(b)
			sum, difference, product := x, y, y
			got := [3]F{*PF(&sum).Add(&sum, &y), *PF(&difference).Sub(&x, &difference), *PF(&product).Mul(&x, &product)}
			want := [3]F{*f.element(new(big.Int).Add(a, b)), *f.element(new(big.Int).Sub(a, b)), *f.element(new(big.Int).Mul(a, b))}
			if got != want || PF(&x).Equal(&y) != (a.Cmp(b) == 0) {
				t.Fatalf("%d and %d: expected the sum, difference and product %v, found %v, and Equal is %t", a, b, want, got, PF(&x).Equal(&y))
			}
		}
	}
}

func (f fieldTest[F, PF]) single(t *testing.T) {
	for i, a := range f.integers {
		inverse := new(big.Int)
		inverse.ModInverse(a, f.Modulus) // It leaves 0 where a is 0.
		k := f.integers[len(f.integers)-1-i]
		x := func() PF { return f.element(a) }
		for name, c := range map[string]struct {
			want *big.Int
			got  *F
		}{
			"negation":       {new(big.Int).Neg(a), x().Neg(x())},
			"double":         {new(big.Int).Add(a, a), x().Double(x())},
			"square":         {new(big.Int).Mul(a, a), x().Square(x())},
			"inverse":        {inverse, x().Inverse(x())},
			"power":          {new(big.Int).Exp(a, k, f.Modulus), x().Exp(*x(), k)},
			"negative power": {new(big.Int).Exp(inverse, k, f.Modulus), x().Exp(*x(), new(big.Int).Neg(k))},
			"zeroth power":   {big.NewInt(1), x().Exp(*x(), new(big.Int))},
		} {
			require.Equal(t, *f.element(c.want), *c.got, "%s of %d", name, a)
		}
		require.Equal(t, a.Sign() == 0, x().IsZero())
	}
}

func (f fieldTest[F, PF]) conversions(t *testing.T) {
	z := PF(new(F))
	require.Equal(t, *f.element(big.NewInt(1)), *z.SetOne())
	for _, a := range f.integers {
		x := f.element(a)
		for _, multiple := range []*big.Int{big.NewInt(0), big.NewInt(-1), f.Modulus} {
			congruent := new(big.Int).Mul(multiple, f.Modulus)
			require.Equal(t, *x, *z.SetBigInt(congruent.Add(congruent, a)))
		}
		require.Equal(t, *f.element(new(big.Int).SetUint64(a.Uint64())), *z.SetUint64(a.Uint64()))
		require.Zero(t, a.Cmp(x.BigInt(big.NewInt(-7))))
		require.Equal(t, a.String(), x.String())
		require.Equal(t, [32]byte(littleEndian(a)), x.LittleEndian())
		require.NoError(t, z.SetLittleEndian(littleEndian(a)))
		require.Equal(t, *x, *z)
	}
}

func (f fieldTest[F, PF]) refusals(t *testing.T) {
	z := f.element(big.NewInt(7))
	for _, length := range []int{0, 31, 33} {
		require.EqualError(t, z.SetLittleEndian(make([]byte, length)), fmt.Sprint("expected 32 bytes for a field element, found ", length))
	}
	tooLarge := [][]byte{bytes.Repeat([]byte{0xff}, 32), littleEndian(new(big.Int).Lsh(big.NewInt(1), 255))}
	for _, excess := range f.integers {
		tooLarge = append(tooLarge, littleEndian(new(big.Int).Add(f.Modulus, excess)))
	}
	for _, encoded := range tooLarge {
		require.ErrorContains(t, z.SetLittleEndian(encoded), fmt.Sprintf("below the modulus %#x", f.Modulus))
	}
	require.Equal(t, "7", z.String())
}

// random fails by chance with a probability below 2^-180.
func (f fieldTest[F, PF]) random(t *testing.T) {
	const draws = 200
	seen, highest := map[F]bool{}, 0
	for range draws {
		z, err := PF(new(F)).SetRandom()
		require.NoError(t, err)
		seen[*z], highest = true, max(highest, PF(z).BigInt(new(big.Int)).BitLen())
	}
	require.Len(t, seen, draws)
	require.GreaterOrEqual(t, highest, 254)
}
