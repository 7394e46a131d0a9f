package circom

import (
	"context"
	"encoding"
	"encoding/binary"
	"errors"
	"hash"
	"slices"

	"golang.org/x/crypto/blake2b"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// hasher is an unfinished Hash.
type hasher interface {
	hash.Hash
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func newHasher(start ...[]byte) hasher {
	h, _ := blake2b.New512(nil) // Only a long key fails.
	for _, part := range start {
		h.Write(part)
	}
	return h.(hasher)
}

// sumWith returns the hash that h would have after more bytes, and leaves it as it is.
func sumWith(h hasher, more ...[]byte) Hash {
	state, _ := h.MarshalBinary() // Only a hash with a key fails.
	clone := newHasher()
	_ = clone.UnmarshalBinary(state)
	clone.Write(slices.Concat(more...))
	return Hash(clone.Sum(nil))
}

// hashChunkPoints take some milliseconds to hash, while the next are encoded.
const hashChunkPoints = 1 << 16

// hashAll hashes the results of jobs, which run ahead on other cores.
func hashAll(ctx context.Context, jobs []job) (Hash, error) {
	h, q := newHasher(), startQueue(ctx, jobs...)
	defer q.stop()
	err := q.take(len(jobs), func(data []byte) error {
		_, err := h.Write(data)
		return err
	})
	return sumWith(h), err
}

// The flags in the first byte of a point that is hashed.
const (
	// infinityFlag is on compressed points, and in old versions of snarkjs also on uncompressed ones.
	infinityFlag = 0x40
	// largerFlag is on a compressed point whose y is the larger of ±y.
	largerFlag = 0x80
)

// encode returns points as they are hashed: uncompressed and big-endian, with infinity as zeros.
func (g *group[F, P]) encode(points ...P) []byte { return g.encodeWith(points, 0) }

// encodeWith is encode with another first byte for the point at infinity.
func (g *group[F, P]) encodeWith(points []P, infinity byte) []byte {
	size := curve.SizeOf[P]()
	encoded := make([]byte, len(points)*size)
	g.host.Encode(encoded, points, curve.Raw)
	parallel.Ranges(len(points), grain, func(begin, end int) {
		var zero P
		for i := begin; i < end; i++ {
			if points[i] == zero {
				encoded[i*size] = infinity
			}
		}
	})
	return encoded
}

// encoders are jobs that encode a long list.
func (g *group[F, P]) encoders(points []P, infinity byte) (jobs []job) {
	for begin, end := range chunks(len(points), hashChunkPoints) {
		jobs = append(jobs, func(context.Context) ([]byte, error) { return g.encodeWith(points[begin:end], infinity), nil })
	}
	return jobs
}

// compress returns finite points as a response's hash has them. It differs from gnark's encoding in its flags.
func (g *group[F, P]) compress(points []P) []byte {
	size, flagBits := curve.SizeOf[P]()/2, curve.FlagBits(g.host.Base)
	encoded := make([]byte, len(points)*size)
	g.host.Encode(encoded, points, curve.Compressed)
	for point := range slices.Chunk(encoded, size) {
		isLarger := point[0] >> (8 - flagBits) & 1
		point[0] = point[0]&(0xff>>flagBits) | isLarger*largerFlag
	}
	return encoded
}

// hashState is an unfinished hash as a .ptau has it, in little-endian.
type hashState struct {
	// Block has Buffered bytes that wait for compression, and then what is left of an earlier block.
	Block                [blake2b.BlockSize]byte
	Chain                [8]uint64
	Compressed, Buffered uint64
	_                    uint64
}

// marshaledState is the same as package blake2b has it, in big-endian.
type marshaledState struct {
	Magic      [3]byte
	Chain      [8]uint64
	Compressed [2]uint64
	Size       byte
	Block      [blake2b.BlockSize]byte
	Buffered   byte
}

func unmarshalState(h hasher) (m marshaledState, err error) {
	data, err := h.MarshalBinary()
	if err == nil {
		_, err = binary.Decode(data, binary.BigEndian, &m)
	}
	return m, err
}

func saveHasher(h hasher) (saved [circomfile.HashStateBytes]byte, err error) {
	m, err := unmarshalState(h)
	if err == nil {
		state := hashState{Block: m.Block, Chain: m.Chain, Compressed: m.Compressed[0], Buffered: uint64(m.Buffered)}
		_, err = binary.Encode(saved[:], binary.LittleEndian, &state)
	}
	return saved, err
}

func restoreHasher(saved [circomfile.HashStateBytes]byte) (hasher, error) {
	var state hashState
	if _, err := binary.Decode(saved[:], binary.LittleEndian, &state); err != nil || state.Buffered > blake2b.BlockSize {
		return nil, errors.New("the hash of its response is malformed")
	}
	h := newHasher()
	m, err := unmarshalState(h)
	if err != nil {
		return nil, err
	}
	m.Block, m.Chain, m.Compressed[0], m.Buffered = state.Block, state.Chain, state.Compressed, byte(state.Buffered)
	data, err := binary.Append(nil, binary.BigEndian, &m)
	if err != nil {
		return nil, err
	}
	return h, h.UnmarshalBinary(data)
}
