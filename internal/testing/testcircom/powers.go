package testcircom

import (
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// PtauOf returns a .ptau file with the powers of gnark's SrsCommons. It is not prepared, and lists no contribution.
func PtauOf[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], commons gnarktypes.Object) []byte {
	c := gnarktypes.View[gnarktypes.Commons[G1, G2]](commons)
	modulus, power := on.Base.Modulus.FillBytes(make([]byte, on.Base.Bytes())), bits.Len(uint(c.Domain()))-1
	slices.Reverse(modulus)
	return Join(append([]byte("ptau"), Words(1)...), map[int][]byte{
		1: slices.Concat(Words(len(modulus)), modulus, Words(power, power)),
		2: curve.Bytes(c.G1.Tau), 3: curve.Bytes(c.G2.Tau), 4: curve.Bytes(c.G1.AlphaTau), 5: curve.Bytes(c.G1.BetaTau),
		6: curve.Bytes([]G2{c.G2.Beta}), 7: Words(0),
	}, 1, 2, 3, 4, 5, 6, 7)
}
