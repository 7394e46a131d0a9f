package jobs

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/crypto/nacl/box"
)

const leastSecretBytes = 32

// Secret is what the keys of witnesses are derived from. It is never stored in NATS.
type Secret struct {
	id    string
	bytes []byte
}

func newSecret(data []byte) *Secret {
	digest := sha256.Sum256(append([]byte("gnitro secret id\x00"), data...))
	return &Secret{fmt.Sprintf("%x", digest[:16]), data}
}

// NewSecretText returns the contents for a file of a new secret.
func NewSecretText() []byte { return []byte(rand.Text() + rand.Text() + "\n") }

// ReadSecret ignores white space around it.
func ReadSecret(path string) (*Secret, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the secret: %w", err)
	}
	if data = bytes.TrimSpace(data); len(data) < leastSecretBytes {
		return nil, fmt.Errorf("the secret in %s has %d bytes, and needs %d or more", path, len(data), leastSecretBytes)
	}
	return newSecret(data), nil
}

func (s *Secret) box(job string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, s.bytes, nil, "gnitro witness "+job, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// Share hands the secret to whoever asks through NATS, sealed to the asker's key, until the connection closes.
func (s *Store) Share(secret *Secret) error {
	_, err := s.conn.Subscribe(secretPrefix+secret.id, func(request *nats.Msg) {
		if len(request.Data) != 32 {
			return
		}
		if sealed, err := box.SealAnonymous(nil, secret.bytes, (*[32]byte)(request.Data), rand.Reader); err == nil {
			_ = request.Respond(sealed)
		}
	})
	return err
}

// Keyring is a worker's secrets, in memory only. It is safe for concurrent use.
type Keyring struct {
	store *Store
	known sync.Map
}

// NewKeyring takes nil for a worker that has no secret of its own.
func (s *Store) NewKeyring(own *Secret) *Keyring {
	k := &Keyring{store: s}
	if own != nil {
		k.known.Store(own.id, own)
	}
	return k
}

// For returns a job's secret, and the first time asks its server for it.
func (k *Keyring) For(ctx context.Context, j *Job) (*Secret, error) {
	if secret, ok := k.known.Load(j.Secret); ok {
		return secret.(*Secret), nil
	}
	public, private, err := box.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	reply, err := k.store.conn.RequestWithContext(ctx, secretPrefix+j.Secret, public[:])
	if err != nil {
		return nil, fmt.Errorf("the job's server is down, or has a secret file that this worker lacks: %w", err)
	}
	data, _ := box.OpenAnonymous(nil, reply.Data, public, private)
	secret := newSecret(data)
	if secret.id != j.Secret {
		return nil, errors.New("the secret that came through NATS is not the job's")
	}
	k.known.Store(secret.id, secret)
	return secret, nil
}
