package main

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/tiles"
	"github.com/gnitro/gnitro/kernels/internal/ptx"
)

// fieldHeader gives a field of one word the arithmetic of field/word.cuh, and others carry chains.
func fieldHeader(info curve.FieldInfo) (string, error) {
	if info.Bytes() <= 8 {
		chains := fmt.Sprintf("template <>\nstruct Chains<%s_parameters> : Word%d<%[1]s_parameters> {};\n", info.Name, 8*info.Bytes())
		return fieldType(info, ptx.Field{Modulus: info.Modulus, Limbs: info.Bytes() / 4}, 1, chains), nil
	}
	f, err := ptx.NewField(info.Modulus)
	if err != nil {
		return "", err
	}
	chains := fmt.Sprintf("#ifdef __CUDACC__\ntemplate <>\nstruct Chains<%s_parameters> {\n", info.Name)
	for _, program := range f.Programs() {
		chains += program.Source()
	}
	return fieldType(info, f, f.Products(), chains+"};\n#endif\n"), nil
}

func fieldType(info curve.FieldInfo, f ptx.Field, products int, chains string) string {
	var s strings.Builder
	fmt.Fprintf(&s, "#pragma once\n\n#include \"field/fp.cuh\"\n#include \"field/word.cuh\"\n\nstruct %s_parameters {\n", info.Name)
	fmt.Fprintf(&s, "  static constexpr int kLimbs = %d, kBits = %d, kProducts = %d;\n", f.Limbs, f.Modulus.BitLen(), products)
	fmt.Fprintf(&s, "  static constexpr int kTwoAdicity = %d;\n", info.TwoAdicity())
	ntt := tiles.NTT(info.Bytes())
	fmt.Fprintf(&s, "  static constexpr int kTileBits = %d, kStepBits = %d, kMovedElements = %d;\n",
		ntt.TileBits, ntt.StepBits, tiles.MovedElements(info.Bytes()))
	fmt.Fprintf(&s, "  static constexpr uint64_t kNegatedInverse = %#x;\n", f.NegatedInverse())
	s.WriteString(constant(f, "modulus", f.Modulus))
	s.WriteString(constant(f, "half_modulus", new(big.Int).Rsh(f.Modulus, 1)))
	s.WriteString(constant(f, "one", new(big.Int).Mod(f.R(), f.Modulus)))
	oddPart, nonResidue := new(big.Int).Rsh(f.Modulus, uint(info.TwoAdicity())), big.NewInt(2)
	for big.Jacobi(nonResidue, f.Modulus) != -1 {
		nonResidue.Add(nonResidue, big.NewInt(1))
	}
	unit := new(big.Int).Exp(nonResidue, oddPart, f.Modulus)
	s.WriteString(constant(f, "half_odd_part", new(big.Int).Rsh(oddPart, 1)))
	s.WriteString(constant(f, "root_of_unity", unit.Mod(unit.Mul(unit, f.R()), f.Modulus)))
	s.WriteString(constant(f, "r_squared", new(big.Int).Exp(f.R(), big.NewInt(2), f.Modulus)))
	fmt.Fprintf(&s, "};\n\n%s\nusing %[2]s = Fp<%[2]s_parameters>;\n", chains, info.Name)
	return s.String()
}

// constant is a member function that returns a value's limbs.
func constant(f ptx.Field, name string, value *big.Int) string {
	var limbs []string
	for _, limb := range f.Split(value) {
		limbs = append(limbs, fmt.Sprintf("%#08x", limb))
	}
	return fmt.Sprintf("  static DEVICE Integer<kLimbs> %s() { return {{%s}}; }\n", name, strings.Join(limbs, ", "))
}
