package main

import (
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/kernels/internal/ptx"
)

// edwardsKernels has the constants of kernels/curve/edwards.cuh, for a group on y² = x³ + 1.
func edwardsKernels(g curve.GroupInfo, base curve.FieldInfo) string {
	p, three := base.Modulus, big.NewInt(3)
	cSquared := func(r *big.Int) *big.Int { return new(big.Int).Sub(three, new(big.Int).Lsh(r, 1)) }
	r := new(big.Int).ModSqrt(three, p)
	if big.Jacobi(cSquared(r), p) != 1 {
		r.Sub(p, r)
	}
	// d is -(3 + 2r)/(3 - 2r), whose numerator is c² - 6.
	d := new(big.Int).ModInverse(cSquared(r), p)
	d.Mul(d, new(big.Int).Sub(cSquared(r), big.NewInt(6)))

	f := ptx.Field{Modulus: p, Limbs: base.Bytes() / 4}
	montgomery := func(name string, x *big.Int) string {
		return constant(f, name, new(big.Int).Mod(new(big.Int).Mul(x, f.R()), p))
	}
	return fmt.Sprintf("\nstruct %s_constants {\n  static constexpr int kLimbs = %d;\n%s};\nEDWARDS_KERNELS(%[1]s, %[4]s)\n", g.Name+"_edwards", f.Limbs,
		montgomery("r", r)+montgomery("c", new(big.Int).ModSqrt(cSquared(r), p))+montgomery("twice_d", d.Lsh(d, 1)), base.Name)
}
