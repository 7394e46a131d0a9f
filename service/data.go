package service

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// lockData makes the folder, and locks it against other servers, since two JetStreams would destroy each other's files.
func lockData(folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another server is using %s", folder)
	}
	return func() { _ = lock.Unlock() }, nil
}

// ownSecret reads the secret in a locked data folder, and makes it if there is none.
func ownSecret(folder string) (*jobs.Secret, error) {
	path := filepath.Join(folder, "secret")
	if secret, err := jobs.ReadSecret(path); !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	if err := output.Write(output.File{Path: path, Content: bytes.NewReader(jobs.NewSecretText()), Private: true}); err != nil {
		return nil, err
	}
	return jobs.ReadSecret(path)
}
