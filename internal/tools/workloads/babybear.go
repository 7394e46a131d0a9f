package workloads

import (
	"math/big"

	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
)

const (
	babyBear     = 15<<27 + 1
	babyBearBits = 31
	// nonResidue defines the extension of degree 4, in which X⁴ = 11.
	nonResidue = 11
	// lazyBits is the size above which a factor is reduced, so that a product and a sum of some
	// thousands of products still fit every native field.
	lazyBits = 120
)

var babyBearModulus = big.NewInt(babyBear)

func init() { solver.RegisterHint(reduceHint, invertHint) }

// smallField is BabyBear's arithmetic on elements of type E, either in a circuit or outside one.
type smallField[E any] interface {
	Constant(c uint64) E
	Add(a, b E) E
	Mul(a, b E) E
	Power7(a E) E
	Invert(a [4]E) [4]E
}

func mulExtension[E any](f smallField[E], a, b [4]E) (product [4]E) {
	for k := range product {
		product[k] = f.Constant(0)
		for i := range a {
			term := f.Mul(a[i], b[(k-i+4)%4])
			if i > k {
				term = f.Mul(term, f.Constant(nonResidue))
			}
			product[k] = f.Add(product[k], term)
		}
	}
	return product
}

// plainField computes outside a circuit, on reduced values.
type plainField struct{}

func (plainField) Constant(c uint64) uint64 { return c % babyBear }
func (plainField) Add(a, b uint64) uint64   { return (a + b) % babyBear }
func (plainField) Mul(a, b uint64) uint64   { return a * b % babyBear }

func (f plainField) Power7(a uint64) uint64 {
	cube := f.Mul(f.Mul(a, a), a)
	return f.Mul(f.Mul(cube, cube), a)
}

// Invert multiplies by conjugates until the denominator is in the base field. It takes 0 to 0.
func (f plainField) Invert(a [4]uint64) [4]uint64 {
	const minusOne = babyBear - 1
	conjugate := [4]uint64{a[0], f.Mul(a[1], minusOne), a[2], f.Mul(a[3], minusOne)}
	even := mulExtension(f, a, conjugate)
	conjugate = mulExtension(f, conjugate, [4]uint64{even[0], 0, f.Mul(even[2], minusOne), 0})
	norm := new(big.Int).SetUint64(mulExtension(f, a, conjugate)[0])
	norm.ModInverse(norm, babyBearModulus)
	return mulExtension(f, conjugate, [4]uint64{norm.Uint64()})
}

// lazy is an integer of at most bound that stands for its residue.
type lazy struct {
	value frontend.Variable
	bound *big.Int
}

// circuitField computes in a circuit, and reduces only where a value would grow too large.
type circuitField struct {
	api     frontend.API
	checker frontend.Rangechecker
}

func (circuitField) Constant(c uint64) lazy { return lazy{c, new(big.Int).SetUint64(c)} }

// checked constrains a value to be below the modulus.
func (f circuitField) checked(value frontend.Variable) lazy {
	f.checker.Check(value, babyBearBits)
	f.checker.Check(f.api.Sub(babyBear-1, value), babyBearBits)
	return lazy{value, big.NewInt(babyBear - 1)}
}

func (f circuitField) Add(a, b lazy) lazy {
	return lazy{f.api.Add(a.value, b.value), new(big.Int).Add(a.bound, b.bound)}
}

func (f circuitField) Mul(a, b lazy) lazy {
	if a.bound.BitLen() > lazyBits {
		a = f.reduce(a)
	}
	if b.bound.BitLen() > lazyBits {
		b = f.reduce(b)
	}
	return lazy{f.api.Mul(a.value, b.value), new(big.Int).Mul(a.bound, b.bound)}
}

// Power7 reduces only before and after, since seven reduced factors fit the native field.
func (f circuitField) Power7(a lazy) lazy {
	a = f.reduce(a)
	cube := f.api.Mul(a.value, a.value, a.value)
	return f.reduce(lazy{f.api.Mul(cube, cube, a.value), new(big.Int).Exp(a.bound, big.NewInt(7), nil)})
}

func (f circuitField) reduce(a lazy) lazy {
	if a.bound.Cmp(babyBearModulus) < 0 {
		return a
	}
	parts := f.hint(reduceHint, 2, a.value)
	quotient, remainder := parts[0], parts[1]
	f.checker.Check(quotient, new(big.Int).Div(a.bound, babyBearModulus).BitLen())
	f.api.AssertIsEqual(a.value, f.api.Add(f.api.Mul(quotient, babyBear), remainder))
	return f.checked(remainder)
}

func (f circuitField) Invert(a [4]lazy) (inverse [4]lazy) {
	for i, value := range f.hint(invertHint, 4, a[0].value, a[1].value, a[2].value, a[3].value) {
		inverse[i] = f.checked(value)
	}
	one := [4]int{1}
	for i, coordinate := range mulExtension(f, a, inverse) {
		f.api.AssertIsEqual(f.reduce(coordinate).value, one[i])
	}
	return inverse
}

func (f circuitField) hint(hint solver.Hint, outputs int, inputs ...frontend.Variable) []frontend.Variable {
	results, err := f.api.Compiler().NewHint(hint, outputs, inputs...)
	if err != nil {
		panic(err) // frontend.Compile returns it.
	}
	return results
}

// reduceHint gives the quotient and the remainder by BabyBear's modulus.
func reduceHint(_ *big.Int, inputs, outputs []*big.Int) error {
	outputs[0].QuoRem(inputs[0], babyBearModulus, outputs[1])
	return nil
}

// invertHint gives the inverse in the extension.
func invertHint(_ *big.Int, inputs, outputs []*big.Int) error {
	var a [4]uint64
	for i := range a {
		a[i] = new(big.Int).Mod(inputs[i], babyBearModulus).Uint64()
	}
	for i, coordinate := range (plainField{}).Invert(a) {
		outputs[i].SetUint64(coordinate)
	}
	return nil
}
