package jobs

import (
	"cmp"
	"context"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// ChunkBytes is the size of a witness's pieces, which fit NATS's default limit of 1 MiB on a message.
const ChunkBytes = 512 << 10

// ErrWitnessLost is wrapped by the error for a witness that no later attempt could fetch either.
var ErrWitnessLost = errors.New("the stored witness is lost")

func chunkSubject(id string, i int) string { return witnessPrefix + id + "." + strconv.Itoa(i) }

// nonce is a chunk's number. It never repeats under one key, since each job has a key of its own.
func nonce(box cipher.AEAD, i int) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, box.NonceSize()-8), uint64(i))
}

// firstReadBytes holds the whole witness of most small circuits. Allocating and wiping a chunk for each would
// be a tenth of a request's cost.
const firstReadBytes = 8 << 10

// ReadChunk reads until it has a chunk or r ends, into buffer's memory, which may be nil. Memory that it outgrows is
// wiped. Unlike io.ReadFull, it tells a reader's own io.ErrUnexpectedEOF, which an upload that is cut off gives, from its end.
func ReadChunk(buffer []byte, r io.Reader) (chunk []byte, err error) {
	if chunk = buffer[:0]; cap(chunk) == 0 {
		chunk = make([]byte, 0, firstReadBytes)
	}
	for len(chunk) < ChunkBytes && err == nil {
		if outgrown := chunk; len(chunk) == cap(chunk) {
			chunk = append(make([]byte, 0, min(8*cap(chunk), ChunkBytes)), outgrown...)
			clear(outgrown)
		}
		var n int
		n, err = r.Read(chunk[len(chunk):cap(chunk)])
		chunk = chunk[:len(chunk)+n]
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return chunk, err
}

// putWitness encrypts and stores a witness as it arrives, and never holds more than a chunk in the clear.
func (s *Store) putWitness(ctx context.Context, j *Job, secret *Secret, witness io.Reader) (size int, err error) {
	box, err := secret.cipherFor(j.ID)
	if err != nil {
		return 0, err
	}
	var plain []byte
	defer func() { clear(plain[:cap(plain)]) }()
	group, ctx := errgroup.WithContext(ctx)
	for i, n := 0, ChunkBytes; n == ChunkBytes && err == nil; i++ {
		plain, err = ReadChunk(plain, witness)
		if n = len(plain); n == 0 || err != nil {
			break
		}
		size += n
		sealed := box.Seal(nil, nonce(box, i), plain, nil)
		if s.window.start(ctx, group, n, func() error {
			_, err := s.publish(ctx, witnessStream, chunkSubject(j.ID, i), sealed, j.Deadline())
			return err
		}) != nil {
			errTransfer := group.Wait()
			return 0, cmp.Or(errTransfer, context.Cause(ctx))
		}
	}
	errTransfer := group.Wait()
	return size, cmp.Or(err, errTransfer)
}

// Witness returns a job's witness in the clear, for the caller to wipe.
func (s *Store) Witness(ctx context.Context, j *Job, secret *Secret) ([]byte, error) {
	box, err := secret.cipherFor(j.ID)
	if err != nil {
		return nil, err
	}
	plain := make([]byte, j.WitnessBytes)
	group, ctx := errgroup.WithContext(ctx)
	for i := 0; i*ChunkBytes < len(plain) && err == nil; i++ {
		place := plain[i*ChunkBytes : min((i+1)*ChunkBytes, len(plain))]
		err = s.window.start(ctx, group, len(place), func() error { return s.readChunk(ctx, place, box, j.ID, i) })
	}
	errTransfer := group.Wait()
	if err := cmp.Or(errTransfer, err); err != nil {
		clear(plain)
		return nil, fmt.Errorf("fetch the witness: %w", err)
	}
	return plain, nil
}

func (s *Store) readChunk(ctx context.Context, place []byte, box cipher.AEAD, id string, i int) error {
	message, err := s.fetchChunk(ctx, id, i)
	if err != nil {
		return err
	}
	if len(message.Data) == len(place)+box.Overhead() {
		if _, err := box.Open(place[:0], nonce(box, i), message.Data, nil); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w: chunk %d is damaged", ErrWitnessLost, i)
}

// fetchChunk reads from any replica. One that lacks the chunk may be behind, so the leader is asked
// whether it exists.
func (s *Store) fetchChunk(ctx context.Context, id string, i int) (*jetstream.RawStreamMsg, error) {
	subject := chunkSubject(id, i)
	message, err := retry(ctx, s.conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		message, err := s.witnesses.GetLastMsgForSubject(ctx, subject)
		if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return message, err
		}
		if stored, errLeader := s.subjects(ctx, witnessStream, subject); errLeader != nil || len(stored) > 0 {
			return nil, fmt.Errorf("chunk %d has not reached the replica that answered", i)
		}
		return nil, err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("%w: chunk %d is missing", ErrWitnessLost, i)
	}
	return message, err
}

func (s *Store) dropWitness(ctx context.Context, id string) error {
	return s.purge(ctx, s.witnesses, witnessPrefix+id+".*")
}
