package workloads

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"golang.org/x/crypto/chacha20"
)

const (
	wordBits           = 32
	chachaDoubleRounds = 10
	// chachaConstant is the first four words of the state (RFC 8439, section 2.3).
	chachaConstant = "expand 32-byte k"
)

// chachaBlock is one block of key stream, with the state that it comes from.
type chachaBlock struct{ State, Stream [16]frontend.Variable }

type bitsCircuit struct{ Blocks []chachaBlock }

// word is 32 bits, least significant first.
type word []frontend.Variable

func addWords(api frontend.API, a, b word) word {
	return api.ToBinary(api.Add(api.FromBinary(a...), api.FromBinary(b...)), wordBits+1)[:wordBits]
}

func xorAndRotate(api frontend.API, a, b word, left int) word {
	result := make(word, wordBits)
	for i := range result {
		result[(i+left)%wordBits] = api.Xor(a[i], b[i])
	}
	return result
}

func quarterRound(api frontend.API, x *[16]word, a, b, c, d int) {
	for _, left := range [][2]int{{16, 12}, {8, 7}} {
		x[a] = addWords(api, x[a], x[b])
		x[d] = xorAndRotate(api, x[d], x[a], left[0])
		x[c] = addWords(api, x[c], x[d])
		x[b] = xorAndRotate(api, x[b], x[c], left[1])
	}
}

func (c *bitsCircuit) Define(api frontend.API) error {
	for _, block := range c.Blocks {
		var start [16]word
		for i, value := range block.State {
			start[i] = api.ToBinary(value, wordBits)
		}
		x := start
		for range chachaDoubleRounds {
			for diagonal := range 2 {
				for i := range 4 {
					quarterRound(api, &x, i, 4+(i+diagonal)%4, 8+(i+2*diagonal)%4, 12+(i+3*diagonal)%4)
				}
			}
		}
		for i, want := range block.Stream {
			api.AssertIsEqual(api.FromBinary(addWords(api, x[i], start[i])...), want)
		}
	}
	return nil
}

// Bits computes independent ChaCha20 blocks: additions, rotations and XORs on single bits, with no commitment.
func Bits(on ecc.ID, blocks int, rng *rand.ChaCha8) (Workload, error) {
	assignment := &bitsCircuit{Blocks: make([]chachaBlock, blocks)}
	for i := range assignment.Blocks {
		key, nonce := randomBytes(rng, chacha20.KeySize), randomBytes(rng, chacha20.NonceSize)
		cipher, err := chacha20.NewUnauthenticatedCipher(key, nonce)
		if err != nil {
			return Workload{}, err
		}
		counter := make([]byte, 4)
		state := slices.Concat([]byte(chachaConstant), key, counter, nonce)
		stream := make([]byte, len(state))
		cipher.XORKeyStream(stream, stream)
		block := &assignment.Blocks[i]
		for j := range block.State {
			block.State[j], block.Stream[j] = binary.LittleEndian.Uint32(state[4*j:]), binary.LittleEndian.Uint32(stream[4*j:])
		}
	}
	return Workload{on, &bitsCircuit{Blocks: make([]chachaBlock, blocks)}, assignment}, nil
}
