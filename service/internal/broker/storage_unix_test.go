//go:build linux || darwin

package broker

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheStorageLimitLeavesRoomBesideABacklog(t *testing.T) {
	const backlog = 8 << 40 // A sparse file, and more than a disk has free.
	folder := t.TempDir()
	file, err := os.Create(filepath.Join(folder, "backlog"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(backlog))

	e, err := Embed(folder, nil, slog.New(slog.DiscardHandler), func(error) {})
	require.NoError(t, err)
	defer e.Close()
	require.Greater(t, e.server.Load().JetStreamConfig().MaxStore, int64(backlog))
}
