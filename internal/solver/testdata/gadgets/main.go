// Gadgets writes circuits and witnesses that use gnark's standard hints. A test builds it with older versions of gnark.
//
//	gadgets FOLDER [NAME]
package main

import (
	"bytes"
	nativeecdsa "crypto/ecdsa"
	"crypto/elliptic"
	"io"
	"log"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/consensys/gnark-crypto/ecc"
	secp256k1 "github.com/consensys/gnark-crypto/ecc/secp256k1/ecdsa"
	tedwards "github.com/consensys/gnark-crypto/ecc/twistededwards"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	"github.com/consensys/gnark/std/algebra/native/twistededwards"
	"github.com/consensys/gnark/std/evmprecompiles"
	"github.com/consensys/gnark/std/hash/sha3"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/math/uints"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/consensys/gnark/std/signature/ecdsa"

	"github.com/gnitro/gnitro/internal/tools/workloads"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type (
	base   = emulated.Secp256k1Fp
	scalar = emulated.Secp256k1Fr
)

type arithmetic struct {
	A, B  emulated.Element[base]
	Small emulated.Element[emulated.Goldilocks]
	Index frontend.Variable
}

func (c *arithmetic) Define(api frontend.API) error {
	f, small := must(emulated.NewField[base](api)), must(emulated.NewField[emulated.Goldilocks](api))
	a, b := &c.A, &c.B
	f.IsZero(f.Sub(f.Sqrt(f.Mul(a, a)), f.Div(a, f.Inverse(b))))
	f.ToBitsCanonical(f.Eval([][]*emulated.Element[base]{{a, b}, {b, b, a}, {a}}, []int{3, 5, 1}))
	small.AssertIsEqual(small.Div(small.Mul(&c.Small, &c.Small), &c.Small), &c.Small)
	table := logderivlookup.New(api)
	for _, limb := range a.Limbs {
		table.Insert(limb)
	}
	rangecheck.New(api).Check(table.Lookup(c.Index)[0], 70)
	h := must(sha3.New256(api))
	h.Write(uints.NewU8Array([]byte("a message of any length")))
	h.FixedLengthSum(c.Index)
	return nil
}

type p256 struct {
	Hash      emulated.Element[emulated.P256Fr]
	Key       ecdsa.PublicKey[emulated.P256Fp, emulated.P256Fr]
	Signature ecdsa.Signature[emulated.P256Fr]
}

func (c *p256) Define(api frontend.API) error {
	c.Key.Verify(api, sw_emulated.GetP256Params(), &c.Hash, &c.Signature)
	return nil
}

func signP256(rng io.Reader, hash []byte) *p256 {
	key := must(nativeecdsa.GenerateKey(elliptic.P256(), rng))
	r, s, err := nativeecdsa.Sign(rng, key, hash)
	c := &p256{Hash: emulated.ValueOf[emulated.P256Fr](must(hash, err))}
	c.Key.X, c.Key.Y = emulated.ValueOf[emulated.P256Fp](key.X), emulated.ValueOf[emulated.P256Fp](key.Y)
	c.Signature.R, c.Signature.S = emulated.ValueOf[emulated.P256Fr](r), emulated.ValueOf[emulated.P256Fr](s)
	return c
}

type recovery struct {
	Hash, R, S emulated.Element[scalar]
	V          frontend.Variable
	Key        sw_emulated.AffinePoint[base]
}

func (c *recovery) Define(api frontend.API) error {
	curve := must(sw_emulated.New[base, scalar](api, sw_emulated.GetSecp256k1Params()))
	curve.AssertIsEqual(evmprecompiles.ECRecover(api, c.Hash, c.V, c.R, c.S, 0, 0), &c.Key)
	curve.ScalarMul(&c.Key, &c.S)
	return nil
}

func signForRecovery(rng io.Reader, hash []byte) *recovery {
	key := must(secp256k1.GenerateKey(rng))
	v, r, s, err := key.SignForRecover(hash, nil)
	return &recovery{
		Hash: emulated.ValueOf[scalar](secp256k1.HashToInt(hash)), R: emulated.ValueOf[scalar](r), S: emulated.ValueOf[scalar](s), V: must(v, err) + 27,
		Key: sw_emulated.AffinePoint[base]{X: emulated.ValueOf[base](key.PublicKey.A.X), Y: emulated.ValueOf[base](key.PublicKey.A.Y)},
	}
}

type edwardsMultiple struct{ Scalar frontend.Variable }

func (c *edwardsMultiple) Define(api frontend.API) error {
	curve := must(twistededwards.NewEdCurve(api, tedwards.BN254))
	base := twistededwards.Point{X: curve.Params().Base[0], Y: curve.Params().Base[1]}
	curve.AssertIsOnCurve(curve.ScalarMul(base, c.Scalar))
	return nil
}

func save(name string, object io.WriterTo) {
	var content bytes.Buffer
	must(object.WriteTo(&content))
	must(0, os.WriteFile(filepath.Join(os.Args[1], name), content.Bytes(), 0o644))
}

func main() {
	const on = ecc.BN254
	rng, hash := rand.NewChaCha8([32]byte{}), bytes.Repeat([]byte{7}, 32)
	large := new(big.Int).SetBytes(hash)
	for name, w := range map[string]workloads.Workload{
		"sha256": workloads.SHA256(on, 10, rng),
		"keccak": workloads.Keccak(on, 1, rng),
		"rsa":    workloads.RSA(on, 1, rng),
		"ecdsa":  must(workloads.ECDSA(on, 1, rng)),
		"eddsa":  must(workloads.EdDSA(on, 2, rng)),
		"arithmetic": {Curve: on, Circuit: new(arithmetic), Assignment: &arithmetic{
			emulated.ValueOf[base](large), emulated.ValueOf[base](new(big.Int).Lsh(large, 3)), emulated.ValueOf[emulated.Goldilocks](1 << 50), 2,
		}},
		"edwards":  {Curve: on, Circuit: new(edwardsMultiple), Assignment: &edwardsMultiple{new(big.Int).Rsh(large, 3)}},
		"p256":     {Curve: on, Circuit: new(p256), Assignment: signP256(rng, hash)},
		"recovery": {Curve: on, Circuit: new(recovery), Assignment: signForRecovery(rng, hash)},
	} {
		if len(os.Args) < 3 || os.Args[2] == name {
			compiled := must(w.Compile())
			save(name+".r1cs", compiled.System)
			save(name+".witness", compiled.Witness)
		}
	}
}
