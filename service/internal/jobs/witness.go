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

// With many more, NATS would cut the connection as a slow consumer's.
const maxChunksInFlight = 16

func chunkSubject(id string, i int) string { return witnessPrefix + id + "." + strconv.Itoa(i) }

// nonce is a chunk's number, since each job has a key of its own.
func nonce(box cipher.AEAD, i int) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, box.NonceSize()-8), uint64(i))
}

// transfer runs one chunk's request beside others.
func (s *Store) transfer(ctx context.Context, group *errgroup.Group, request func() error) error {
	if err := s.chunksInFlight.Acquire(ctx, 1); err != nil {
		return err
	}
	group.Go(func() error {
		defer s.chunksInFlight.Release(1)
		return request()
	})
	return nil
}

// Fill reads until buffer is full or r ends. Unlike io.ReadFull, it tells a reader's own
// io.ErrUnexpectedEOF, which an upload that is cut off gives, from its end.
func Fill(buffer []byte, r io.Reader) (n int, err error) {
	for n < len(buffer) && err == nil {
		var read int
		read, err = r.Read(buffer[n:])
		n += read
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// putWitness never holds more than a chunk in the clear.
func (s *Store) putWitness(ctx context.Context, j *Job, secret *Secret, witness io.Reader) error {
	box, err := secret.box(j.ID)
	if err != nil {
		return err
	}
	plain := make([]byte, ChunkBytes)
	defer clear(plain)
	group, ctx := errgroup.WithContext(ctx)
	for i, n := 0, ChunkBytes; n == ChunkBytes && err == nil; i++ {
		if n, err = Fill(plain, witness); n == 0 || err != nil {
			break
		}
		j.WitnessBytes += n
		sealed := box.Seal(nil, nonce(box, i), plain[:n], nil)
		if s.transfer(ctx, group, func() error {
			_, err := s.publish(ctx, chunkSubject(j.ID, i), sealed, j.Deadline())
			return err
		}) != nil {
			return cmp.Or(group.Wait(), context.Cause(ctx))
		}
	}
	return cmp.Or(err, group.Wait())
}

// Witness returns a job's in the clear, for the caller to wipe.
func (s *Store) Witness(ctx context.Context, j *Job, secret *Secret) ([]byte, error) {
	box, err := secret.box(j.ID)
	if err != nil {
		return nil, err
	}
	plain := make([]byte, j.WitnessBytes)
	group, ctx := errgroup.WithContext(ctx)
	for i := 0; i*ChunkBytes < len(plain) && err == nil; i++ {
		place := plain[i*ChunkBytes : min((i+1)*ChunkBytes, len(plain))]
		err = s.transfer(ctx, group, func() error { return s.readChunk(ctx, place, box, j.ID, i) })
	}
	if err := cmp.Or(group.Wait(), err); err != nil {
		clear(plain)
		return nil, fmt.Errorf("fetch the witness: %w", err)
	}
	return plain, nil
}

func (s *Store) readChunk(ctx context.Context, place []byte, box cipher.AEAD, id string, i int) error {
	message, err := retry(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		message, err := s.witnesses.GetLastMsgForSubject(ctx, chunkSubject(id, i))
		if errors.Is(err, jetstream.ErrMsgNotFound) { // Not an answer, since this replica may be behind.
			err = fmt.Errorf("chunk %d is missing", i)
		}
		return message, err
	})
	if err != nil {
		return err
	}
	if len(message.Data) == len(place)+box.Overhead() {
		if _, err := box.Open(place[:0], nonce(box, i), message.Data, nil); err == nil {
			return nil
		}
	}
	return fmt.Errorf("chunk %d is damaged", i)
}

func (s *Store) dropWitness(ctx context.Context, id string) error {
	return purge(ctx, s.witnesses, witnessPrefix+id+".*")
}
