package oldhints

import (
	"errors"
	"math/big"

	"github.com/gnitro/gnitro/internal/circuit"
)

// evaluation is a call of polyMvHint. Its inputs are the width; the numbers of the modulus's limbs, of terms, of
// variables, of the quotient's limbs and of carries; and then these lists, with each variable after its number of limbs.
type evaluation struct {
	width int
	// signs has 1 for each term that is subtracted. In v0.14 it is empty, as isNegative is.
	signs, exponents, coefficients []*big.Int
	modulus                        polynomial
	variables                      []polynomial

	// These are the outputs.
	quotient, remainder, carries polynomial
	isNegative                   []*big.Int
}

func readEvaluation(inputs, outputs []*big.Int) (e evaluation, ok bool) {
	in, out := reader{rest: inputs}, reader{rest: outputs}
	e.width = in.size(maxWidth)
	limbs, terms, count := in.size(len(inputs)), in.size(len(inputs)), in.size(len(inputs))
	e.quotient, e.remainder, e.carries = out.take(in.size(len(outputs))), out.take(limbs), out.take(in.size(len(outputs)))
	if len(out.rest) > 0 {
		e.signs, e.isNegative = in.take(terms), out.take(1)
	}
	e.exponents, e.coefficients, e.modulus = in.take(terms*count), in.take(terms), in.take(limbs)
	for range count {
		e.variables = append(e.variables, in.take(in.size(len(inputs))))
	}
	return e, in.finished() && out.finished()
}

// sum adds up the terms, each a coefficient times powers of the variables.
func (e *evaluation) sum() (sum polynomial, ok bool) {
	exponents := reader{rest: e.exponents}
	for i, coefficient := range e.coefficients {
		term, factors := polynomial{big.NewInt(1)}, 0
		for _, variable := range e.variables {
			// Each factor adds a limb's width to the term's limbs, which the native field must hold.
			for range exponents.size(maxWidth - factors) {
				term, factors = polynomial{}.plusProduct(term, variable), factors+1
			}
		}
		if len(e.signs) > 0 && e.signs[i].Sign() != 0 {
			coefficient = new(big.Int).Neg(coefficient)
		}
		sum = sum.plusProduct(term, polynomial{coefficient})
	}
	return sum, !exponents.failed
}

// evaluate is polyMvHint. It gives the witness of sum = ±quotient·modulus + remainder, with the carries from limb to
// limb of the difference between the two sides.
func evaluate(_ *big.Int, inputs, outputs []*big.Int) error {
	e, ok := readEvaluation(inputs, outputs)
	if !ok {
		return circuit.ErrOtherLayout
	}
	sum, ok := e.sum()
	if !ok {
		return circuit.ErrOtherLayout
	}
	quotient, remainder := new(big.Int), new(big.Int)
	if modulus := e.modulus.value(e.width); modulus.Sign() != 0 {
		quotient.DivMod(sum.value(e.width), modulus, remainder)
	}
	if !e.quotient.setLimbs(quotient, e.width) || !e.remainder.setLimbs(remainder, e.width) {
		return errors.New("the quotient or the remainder does not fit its limbs")
	}
	for _, bit := range e.isNegative {
		setSign(bit, quotient)
	}

	minusSign := polynomial{big.NewInt(-int64(quotient.Sign()))}
	difference := sum.plusProduct(e.remainder, polynomial{big.NewInt(-1)}).plusProduct(polynomial{}.plusProduct(e.quotient, minusSign), e.modulus)
	carry := new(big.Int)
	for i, output := range e.carries {
		if i < len(difference) {
			carry.Add(carry, difference[i])
		}
		output.Set(carry.Rsh(carry, uint(e.width)))
	}
	return nil
}
