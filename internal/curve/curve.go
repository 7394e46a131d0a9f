// Package curve describes each supported curve and field once, so that all other code is generic.
// It is the only package that imports gnark-crypto's per-curve packages.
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

// All lists the supported curves. After a change to it or to FieldsWithoutCurve, run go generate ./...
var All = []Info{BN254.Info, BLS12381.Info, BLS12377.Info, BW6761.Info}

// FieldsWithoutCurve lists the fields that have transforms, and no MSMs or proofs.
var FieldsWithoutCurve = []FieldInfo{Goldilocks.FieldInfo, KoalaBear.FieldInfo, PastaFp.FieldInfo, PastaFq.FieldInfo}

// Fields lists the fields that have transforms: the curves' scalars, and then those with no curve.
func Fields() (fields []FieldInfo) {
	for _, c := range All {
		fields = append(fields, c.Scalar)
	}
	return append(fields, FieldsWithoutCurve...)
}

// FieldOf returns the field whose elements have type F.
func FieldOf[F comparable]() (*Field[F], error) {
	var names []string
	for _, info := range Fields() {
		if f, ok := info.field.(*Field[F]); ok {
			return f, nil
		}
		names = append(names, info.Name)
	}
	return nil, fmt.Errorf("%s is no element of a supported field: supported are %s", TypeName[F](), strings.Join(names, ", "))
}

// TypeName spells T with its package's path, since every curve has an fr.Element.
func TypeName[T any]() string {
	t := reflect.TypeFor[T]()
	if t.PkgPath() == "" {
		return t.String()
	}
	return t.PkgPath() + "." + t.Name()
}

// Info is the part of a descriptor that needs no type parameter.
type Info struct {
	ID           ecc.ID
	Base, Scalar FieldInfo
	Groups       [2]GroupInfo
	// IsPoint reports whether bytes encode a point of G1 (0) or of G2 (1).
	IsPoint [2]func(encoded []byte, e Encoding) bool
}

// Curve describes a pairing curve with scalars F and affine points G1 and G2.
type Curve[F, G1, G2 comparable] struct {
	Info
	Fr *Field[F]
	G1 *Group[F, G1]
	G2 *Group[F, G2]
	// NewHashToField returns the hasher that gnark uses where the caller names none.
	NewHashToField func(tag []byte) hash.Hash
	// HashToG2 is RFC 9380's hash to curve.
	HashToG2 func(message, tag []byte) (G2, error)
	// Pair returns the product of the pairings of p[i] and q[i], as gnark-crypto has it in memory.
	Pair func(p []G1, q []G2) ([]byte, error)
	// PairsToOne reports whether the product of the pairings of p[i] and q[i] is 1.
	PairsToOne func(p []G1, q []G2) (bool, error)
	// NewPairingEquation does once the work that depends only on its arguments.
	NewPairingEquation func(s G1, t G2, fixed []G2) (PairingEquation[G1, G2], error)
}

// newCurve takes G2's NonResidue. Its types follow from gnark-crypto's Generators.
func newCurve[
	F, G1, G2, GT, Lines, J1, J2 comparable,
	P1 affine[F, G1, J1], P2 affine[F, G2, J2], PJ1 jacobian[G1, J1], PJ2 jacobian[G2, J2],
](
	id ecc.ID, nonResidue int, generators func() (J1, J2, G1, G2),
	pairsToOne func([]G1, []G2) (bool, error), e pairing[G1, G2, GT, Lines],
	unmarshal unmarshaler, newHash func([]byte) hash.Hash, hashToG2 func([]byte, []byte) (G2, error), scalars *Field[F],
) *Curve[F, G1, G2] {
	_, _, g1, g2 := generators()
	base := FieldInfo{Name: id.String() + "_fp", Modulus: id.BaseField()}
	// The kernels do not depend on b, so groups over one field share theirs.
	first := GroupInfo{Name: id.String() + "_g1", HasEdwardsForm: id == ecc.BLS12_377}
	second := GroupInfo{Name: id.String() + "_g2", NonResidue: nonResidue}
	if nonResidue == 0 {
		second = first
	}
	c := &Curve[F, G1, G2]{
		Fr:             scalars,
		G1:             newGroup[J1, F, G1, P1, PJ1](first, base, scalars, g1, unmarshal),
		G2:             newGroup[J2, F, G2, P2, PJ2](second, base, scalars, g2, unmarshal),
		NewHashToField: newHash,
		HashToG2:       hashToG2,
		PairsToOne:     pairsToOne,
		Pair: func(p []G1, q []G2) ([]byte, error) {
			product, err := e.pair(p, q)
			return Bytes([]GT{product}), err
		},

		NewPairingEquation: e.newEquation,
	}
	c.Info = Info{
		ID:      id,
		Base:    base,
		Scalar:  scalars.FieldInfo,
		Groups:  [2]GroupInfo{c.G1.GroupInfo, c.G2.GroupInfo},
		IsPoint: [2]func([]byte, Encoding) bool{c.G1.isPoint, c.G2.isPoint},
	}
	return c
}

// ScalarsOf returns a curve's scalar field, if F is the type of its elements.
func ScalarsOf[F comparable](on Info) (*Field[F], error) {
	f, ok := on.Scalar.field.(*Field[F])
	if !ok {
		return nil, fmt.Errorf("%s is not the scalar type of %s", TypeName[F](), on.ID)
	}
	return f, nil
}

// ByID returns a supported curve.
func ByID(id ecc.ID) (Info, error) {
	if i := slices.IndexFunc(All, func(c Info) bool { return c.ID == id }); i >= 0 {
		return All[i], nil
	}
	return Info{}, Unsupported(id)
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
	return Info{}, fmt.Errorf("unsupported curve with scalar field %#x: supported are %s", modulus, strings.Join(Names(), ", "))
}

// Unsupported is the error for a curve that has no descriptor.
func Unsupported(id ecc.ID) error {
	return fmt.Errorf("unsupported curve %s: supported are %s", id, strings.Join(Names(), ", "))
}

// Names lists the supported curves.
func Names() []string {
	names := make([]string, len(All))
	for i, c := range All {
		names[i] = c.ID.String()
	}
	return names
}
