package workloads

import (
	"math/big"
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/secp256k1"
	nativeecdsa "github.com/consensys/gnark-crypto/ecc/secp256k1/ecdsa"
	"github.com/consensys/gnark-crypto/ecc/secp256k1/fr"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/signature/ecdsa"
)

type (
	base   = emulated.Secp256k1Fp
	scalar = emulated.Secp256k1Fr
)

type signedHash struct {
	Hash      emulated.Element[scalar]
	Key       ecdsa.PublicKey[base, scalar]
	Signature ecdsa.Signature[scalar]
}

type ecdsaCircuit struct{ Signed []signedHash }

func (c *ecdsaCircuit) Define(api frontend.API) error {
	for i := range c.Signed {
		s := &c.Signed[i]
		s.Key.Verify(api, sw_emulated.GetSecp256k1Params(), &s.Hash, &s.Signature)
	}
	return nil
}

// ECDSA checks secp256k1 signatures: emulated arithmetic, big-integer hints and a commitment.
func ECDSA(on ecc.ID, signatures int, rng *rand.ChaCha8) (Workload, error) {
	assignment := &ecdsaCircuit{Signed: make([]signedHash, signatures)}
	for i := range assignment.Signed {
		key, err := nativeecdsa.GenerateKey(rng)
		if err != nil {
			return Workload{}, err
		}
		encoded := key.Bytes()
		secret := new(big.Int).SetBytes(encoded[len(encoded)-fr.Bytes:])
		hash := randomBelow(rng, fr.Modulus())
		r, s := sign(secret, hash, rng)
		assignment.Signed[i] = signedHash{
			Hash: emulated.ValueOf[scalar](hash),
			Key: ecdsa.PublicKey[base, scalar]{
				X: emulated.ValueOf[base](key.PublicKey.A.X),
				Y: emulated.ValueOf[base](key.PublicKey.A.Y),
			},
			Signature: ecdsa.Signature[scalar]{R: emulated.ValueOf[scalar](r), S: emulated.ValueOf[scalar](s)},
		}
	}
	return Workload{on, &ecdsaCircuit{Signed: make([]signedHash, signatures)}, assignment}, nil
}

// sign draws its nonce from rng, which gnark-crypto's signer cannot. Of s and -s it gives the smaller.
func sign(secret, hash *big.Int, rng *rand.ChaCha8) (r, s *big.Int) {
	order := fr.Modulus()
	nonce := randomBelow(rng, order)
	r = new(secp256k1.G1Affine).ScalarMultiplicationBase(nonce).X.BigInt(new(big.Int))
	r.Mod(r, order)
	s = new(big.Int).Mul(r, secret)
	s.Add(s, hash).Mul(s, nonce.ModInverse(nonce, order)).Mod(s, order)
	if negative := new(big.Int).Sub(order, s); negative.Cmp(s) < 0 {
		s = negative
	}
	return r, s
}
