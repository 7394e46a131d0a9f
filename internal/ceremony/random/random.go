// Package random draws the secrets of a ceremony's contribution. The stream and the way in which it becomes
// field elements are those of snarkjs, so that a beacon gives the same contribution in both.
package random

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math/big"
	"slices"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/chacha20"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Generator is ChaCha20's key stream. It is not safe for concurrent use.
type Generator struct {
	stream *chacha20.Cipher
	word   [4]byte
}

// systemBytes is how much of a seed comes from crypto/rand.
const systemBytes = 64

// New mixes crypto/rand with the user's entropy, which may be empty. The caller wipes that.
func New(entropy []byte) *Generator {
	mixed := make([]byte, systemBytes+len(entropy))
	defer clear(mixed)
	_, _ = rand.Read(mixed[:systemBytes]) // It never fails.
	copy(mixed[systemBytes:], entropy)
	seed := blake2b.Sum512(mixed)
	defer clear(seed[:])
	return FromSeed(seed[:])
}

// FromSeed takes the first 32 bytes of a hash as the key's eight words, each big-endian.
func FromSeed(hash []byte) *Generator {
	key := slices.Clone(hash[:chacha20.KeySize])
	defer clear(key)
	for word := range slices.Chunk(key, 4) {
		slices.Reverse(word)
	}
	stream, _ := chacha20.NewUnauthenticatedCipher(key, make([]byte, chacha20.NonceSize)) // Only other sizes fail.
	return &Generator{stream: stream}
}

// hashesPerPoll take about 10 ms.
const hashesPerPoll = 1 << 17

// FromBeacon applies SHA-256 to a public value 2^exponent times, for an exponent of at most 63. It reports progress.
func FromBeacon(ctx context.Context, beacon []byte, exponent int) (*Generator, error) {
	hash, total := sha256.Sum256(beacon), uint64(1)<<exponent
	for done := uint64(1); done < total; done++ {
		if done%hashesPerPoll == 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			stages.Progress(ctx, float64(done)/float64(total))
		}
		hash = sha256.Sum256(hash[:])
	}
	return FromSeed(hash[:]), nil
}

// Wipe erases the key and what is left of the stream. The generator must not be used afterwards.
func (g *Generator) Wipe() {
	if g.stream != nil {
		*g.stream = chacha20.Cipher{}
	}
	*g = Generator{}
}

func (g *Generator) next() uint64 {
	clear(g.word[:])
	g.stream.XORKeyStream(g.word[:], g.word[:])
	return uint64(binary.LittleEndian.Uint32(g.word[:]))
}

// Bool uses up a word of the stream.
func (g *Generator) Bool() bool { return g.next()&1 == 1 }

// Below sets limbs, least significant first, to a uniform number below a modulus that has as many.
func (g *Generator) Below(limbs []uint64, modulus *big.Int) {
	bound := modulus.FillBytes(make([]byte, 8*len(limbs)))
	for isBelow := false; !isBelow; {
		for i := range limbs {
			limbs[i] = g.next() << 32
			limbs[i] |= g.next()
		}
		limbs[len(limbs)-1] &= 1<<(modulus.BitLen()-64*(len(limbs)-1)) - 1
		for i, limb := range limbs {
			limit := binary.BigEndian.Uint64(bound[len(bound)-8*(i+1):])
			isBelow = limb < limit || isBelow && limb == limit
		}
	}
}

// Scalar draws a uniform element other than 0 and 1 into z, and leaves no other copy of it.
func Scalar[F comparable](g *Generator, f *curve.Field[F], z *F) {
	var zero F
	for *z = zero; *z == zero || *z == f.One; {
		g.Below(curve.Limbs(z), f.Modulus)
	}
}
