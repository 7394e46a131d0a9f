// Package circom runs both phases of a ceremony on snarkjs's files: the powers of tau in a .ptau, and a circuit's
// key in a .zkey. Every step that draws no secrets writes the same bytes as snarkjs.
package circom

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ceremony/vectors"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

// Hash is BLAKE2b-512.
type Hash = circomfile.Hash

// Steps are the steps of a ceremony on one curve. The first file that a step takes must be on that curve. A step verifies
// the points that a card has computed before it writes them. After a failure, what it has written is incomplete.
type Steps interface {
	// NewPowers writes a .ptau with no contribution, and returns its first challenge.
	NewPowers(ctx context.Context, to io.Writer, power int) (Hash, error)
	// ContributeToPowers multiplies τ, α and β by new secrets. The result is not prepared.
	ContributeToPowers(ctx context.Context, to io.Writer, p *circomfile.PowersOfTau, by Contributor) (Receipt, error)
	// Prepare adds the Lagrange bases.
	Prepare(ctx context.Context, to io.Writer, p *circomfile.PowersOfTau) error
	// VerifyPowers checks every contribution and every point.
	VerifyPowers(ctx context.Context, p *circomfile.PowersOfTau, limits Limits) ([]Receipt, error)

	// NewKey writes a circuit's .zkey with no contribution, and returns the circuit's hash.
	NewKey(ctx context.Context, to io.Writer, r1cs *circomfile.Circuit, p *circomfile.PowersOfTau) (Hash, error)
	// ContributeToKey multiplies δ by a new secret.
	ContributeToKey(ctx context.Context, to io.Writer, k *circomfile.Key, by Contributor) (Receipt, error)
	// VerifyKey checks that a key is NewKey's, after the contributions that it lists.
	VerifyKey(ctx context.Context, k *circomfile.Key, r1cs *circomfile.Circuit, p *circomfile.PowersOfTau, limits Limits) (KeyReport, error)
	// VerifyKeyFrom is VerifyKey with NewKey's result in place of the circuit.
	VerifyKeyFrom(ctx context.Context, k, initial *circomfile.Key, p *circomfile.PowersOfTau, limits Limits) (KeyReport, error)
}

// Contributor is where a contribution's secrets come from.
type Contributor struct {
	Name string
	// Entropy is mixed with crypto/rand. The caller wipes it.
	Entropy []byte
	// Beacon, unless it is nil, replaces both. Its value has 1 to 255 bytes.
	Beacon *circomfile.Beacon
}

// Receipt is what a contributor publishes, and later looks for in the verified file.
type Receipt struct {
	circomfile.Contribution
	// Index counts from 0.
	Index int
	Hash  Hash
}

// Limits bound the work that a file can ask of its verifier.
type Limits struct {
	// BeaconExponent is log2 of the most hashes for one beacon.
	BeaconExponent int
}

// KeyReport describes a key that is valid.
type KeyReport struct {
	CircuitHash Hash
	// OldHash holds if CircuitHash encodes the point at infinity as old versions of snarkjs did.
	OldHash       bool
	Contributions []Receipt
}

var (
	// ErrFault marks a result of the back end's that failed its check.
	ErrFault = errors.New("the device has computed a wrong result, and may be faulty")
	// ErrLongBeacon marks a beacon beyond the Limits, which may be valid.
	ErrLongBeacon = errors.New("its beacon takes too many hashes")
)

// With runs work on a back end, and then wipes the memory that it used there.
func With(b backend.Backend, on curve.Info, work func(Steps) error) error {
	switch on.ID {
	case ecc.BN254:
		return with(b, curve.BN254, [2]string{"1", "30644e72e131a029b85045b68181585e06ceecda572a2489345f2299c0f9fa8d"}, work)
	case ecc.BLS12_381:
		return with(b, curve.BLS12381, [2]string{
			"396c8c005555e1568c00aaab0000aaab",
			"5d543a95414e7f1091d50792876a202cd91de4547085abaa68a205b2e5a7ddfa628f1cb4d9e82ef21537e293a6691ae1616ec6e786f0c70cf1c38e31c7238e5",
		}, work)
	}
	return fmt.Errorf("circom has no ceremonies on %s", on.ID)
}

// ceremony implements Steps.
type ceremony[F, G1, G2 comparable] struct {
	*vectors.Session[F, G1, G2]
	g1 *group[F, G1]
	g2 *group[F, G2]
}

// with is With for one curve. It takes the cofactors of G1 and G2 in hexadecimal.
func with[F, G1, G2 comparable](b backend.Backend, on *curve.Curve[F, G1, G2], cofactors [2]string, work func(Steps) error) error {
	h1, _ := new(big.Int).SetString(cofactors[0], 16)
	h2, _ := new(big.Int).SetString(cofactors[1], 16)
	onCard := b.Name() != "cpu"
	return vectors.With(b, on, func(s *vectors.Session[F, G1, G2]) error {
		return work(&ceremony[F, G1, G2]{s, &group[F, G1]{s.G1, on.G1, on.Fr, h1, onCard}, &group[F, G2]{s.G2, on.G2, on.Fr, h2, onCard}})
	})
}
