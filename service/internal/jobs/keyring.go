package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/crypto/nacl/box"
)

// boxKeyBytes is the size of the public key that a request for a secret carries.
const boxKeyBytes = 32

// Share hands the secret to whoever asks through NATS, sealed to the asker's key, until the connection closes.
func (s *Store) Share(secret *Secret) error {
	_, err := s.conn.Subscribe(secretPrefix+secret.id, func(request *nats.Msg) {
		if len(request.Data) != boxKeyBytes {
			return
		}
		if sealed, err := box.SealAnonymous(nil, secret.bytes, (*[boxKeyBytes]byte)(request.Data), rand.Reader); err == nil {
			_ = request.Respond(sealed)
		}
	})
	return err
}

// Keyring is the secrets of a process, in memory only. It announces each of them, and is safe for concurrent use.
type Keyring struct {
	store *Store
	// known maps an id to its *Secret, and refused maps one to its latest refusal.
	known, refused sync.Map
}

// refusal is a request for a secret that failed.
type refusal struct {
	err  error
	time time.Time
}

// refusalLifetime is how long a refusal answers for further jobs with that secret. It equals the
// longest wait for an answer, so that asking never takes more than half of a worker's time.
const refusalLifetime = replyTimeout

// NewKeyring takes nil for a worker that has no secret of its own.
func (s *Store) NewKeyring(own *Secret) *Keyring {
	k := &Keyring{store: s}
	if own != nil {
		for _, secret := range own.encodings() {
			k.add(secret)
		}
	}
	return k
}

func (k *Keyring) add(secret *Secret) {
	if _, had := k.known.LoadOrStore(secret.id, secret); !had {
		k.store.Announce(secret.id, Holds)
	}
}

// For returns a job's secret, and the first time asks its server for it.
func (k *Keyring) For(ctx context.Context, j *Job) (*Secret, error) {
	if secret, ok := k.known.Load(j.Secret); ok {
		return secret.(*Secret), nil
	}
	if last, ok := k.refused.Load(j.Secret); ok && time.Since(last.(refusal).time) < refusalLifetime {
		return nil, last.(refusal).err
	}
	secret, err := k.request(ctx, j.Secret)
	if err != nil {
		k.refused.Store(j.Secret, refusal{err, time.Now()})
		return nil, err
	}
	k.add(secret)
	return secret, nil
}

func (k *Keyring) request(ctx context.Context, id string) (*Secret, error) {
	public, private, err := box.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	reply, err := k.store.conn.RequestWithContext(ctx, secretPrefix+id, public[:])
	if err != nil {
		return nil, fmt.Errorf("the job's server is down, or has a secret file that this worker lacks: %w", err)
	}
	data, _ := box.OpenAnonymous(nil, reply.Data, public, private)
	secret := newSecret(data)
	if secret.id != id {
		return nil, errors.New("the secret that came through NATS is not the job's")
	}
	return secret, nil
}
