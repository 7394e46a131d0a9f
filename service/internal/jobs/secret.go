package jobs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/gnitro/gnitro/internal/support/text"
)

// keyBytes is the size of an AES-256 key, and so the least size of a secret.
const keyBytes = 32

// Secret is what the keys of witnesses are derived from. It is never stored in NATS.
type Secret struct {
	id    string
	bytes []byte
	// file is the whole of the file that the secret was read from, if any.
	file []byte
}

func newSecret(data []byte) *Secret {
	digest := sha256.Sum256(append([]byte("gnitro secret id\x00"), data...))
	return &Secret{id: fmt.Sprintf("%x", digest[:16]), bytes: data}
}

// NewSecretText returns the contents for a file of a new secret.
func NewSecretText() []byte { return []byte(rand.Text() + rand.Text() + "\n") }

// ReadSecret takes a file's bytes, without the white space around them. It decodes nothing, since a
// secret may be binary, and since stored jobs and other machines depend on exactly these bytes.
func ReadSecret(path string) (*Secret, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the secret: %w", err)
	}
	secret := newSecret(bytes.TrimSpace(data))
	if secret.file = data; len(secret.bytes) < keyBytes {
		return nil, fmt.Errorf("the secret in %s has %d bytes, and needs %d or more", path, len(secret.bytes), keyBytes)
	}
	return secret, nil
}

// encodings returns the secret, and those that ReadSecret would find in its text saved by other
// editors. So machines agree even if their copies of the file differ in encoding or line ending.
func (s *Secret) encodings() []*Secret {
	all, plain := []*Secret{s}, bytes.TrimSpace(text.Decode(s.file))
	if len(plain) < keyBytes {
		return all
	}
	for _, e := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, ending := range []string{"", "\n", "\r\n"} {
			if saved, err := e.NewEncoder().String(string(plain) + ending); err == nil {
				all = append(all, newSecret(bytes.TrimSpace([]byte(saved))))
			}
		}
	}
	return all
}

// cipherFor derives the cipher of one job.
func (s *Secret) cipherFor(job string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, s.bytes, nil, "gnitro witness "+job, keyBytes)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}
