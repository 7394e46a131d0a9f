package generator

import (
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// otherPrimes has the names that circom's --prime gives the fields that we do not support, by their moduli in hexadecimal.
var otherPrimes = map[string]string{
	"ffffffff00000001": "goldilocks",
	"30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47": "grumpkin",
	"40000000000000000000000000000000224698fc094cf91b992d30ed00000001": "pallas",
	"40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001": "vesta",
	"ffffffff00000001000000000000000000000000ffffffffffffffffffffffff": "secq256r1",
	"12ab655e9a2ca55660b44d1e5c37b00159aa76fed00000010a11800000000001": "bls12377",
}

func fieldOf(prime *big.Int) (*field.Field, error) {
	if name, ok := otherPrimes[prime.Text(16)]; ok {
		return nil, fmt.Errorf("unsupported witness generator: it was built with --prime %s, and supported are bn128 and bls12381", name)
	}
	f, err := field.Of(prime)
	if err != nil {
		return nil, fmt.Errorf("unsupported witness generator: %w", err)
	}
	return f, nil
}
