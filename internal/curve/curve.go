// Package curve describes each supported curve once, so that all other code is generic. It is the
// only package that imports gnark's and gnark-crypto's per-curve packages.
package curve

import (
	"fmt"
	"hash"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
)

// All lists the supported curves.
var All = []Info{BN254.Info}

// Info is the part of a descriptor that needs no type parameter.
type Info struct {
	ID           ecc.ID
	Base, Scalar FieldInfo
	Groups       [2]GroupInfo

	systems any // A *Systems[F].
}

// Curve describes a pairing curve with scalars F and affine points G1 and G2.
type Curve[F, G1, G2 comparable] struct {
	Info
	Fr *Field[F]
	G1 *Group[F, G1]
	G2 *Group[F, G2]
	// NewHashToField returns the hasher that gnark uses where the caller names none.
	NewHashToField func(tag []byte) hash.Hash

	Gnark[F, G1, G2]
}

// newCurve completes a descriptor with its Info.
func newCurve[F, G1, G2 comparable](id ecc.ID, c Curve[F, G1, G2]) *Curve[F, G1, G2] {
	c.Info = Info{
		ID:      id,
		Base:    FieldInfo{Name: id.String() + "_fp", Modulus: id.BaseField()},
		Scalar:  c.Fr.FieldInfo,
		Groups:  [2]GroupInfo{c.G1.GroupInfo, c.G2.GroupInfo},
		systems: &c.Systems,
	}
	c.Scalars = c.Fr
	return &c
}

// SystemsOf returns a curve's Systems, if F is its scalar type.
func SystemsOf[F comparable](id ecc.ID) (*Systems[F], error) {
	i := slices.IndexFunc(All, func(c Info) bool { return c.ID == id })
	if i < 0 {
		return nil, Unsupported(id)
	}
	systems, ok := All[i].systems.(*Systems[F])
	if !ok {
		return nil, fmt.Errorf("%s is not the scalar type of %s", reflect.TypeFor[F]().PkgPath(), id)
	}
	return systems, nil
}

// ByScalarField returns the supported curve whose groups have the given order.
func ByScalarField(modulus *big.Int) (Info, error) {
	if i := slices.IndexFunc(All, func(c Info) bool { return c.Scalar.Modulus.Cmp(modulus) == 0 }); i >= 0 {
		return All[i], nil
	}
	for _, id := range gnark.Curves() {
		if id.ScalarField().Cmp(modulus) == 0 {
			return Info{}, Unsupported(id)
		}
	}
	return Info{}, fmt.Errorf("unsupported curve with scalar field %#x: supported are %s", modulus, Names())
}

// Unsupported is the error for a curve that has no descriptor.
func Unsupported(id ecc.ID) error {
	return fmt.Errorf("unsupported curve %s: supported are %s", id, Names())
}

// Names lists the supported curves for a message.
func Names() string {
	names := make([]string, len(All))
	for i, c := range All {
		names[i] = c.ID.String()
	}
	return strings.Join(names, ", ")
}
