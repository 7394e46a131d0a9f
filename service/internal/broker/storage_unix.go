//go:build linux || darwin

package broker

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// storageLimit is what the folder holds now, and three quarters of the disk's free space. NATS's own
// default leaves out the first term, so after a restart a large backlog would be over the limit, and
// no write would succeed, not even the one that starts a job.
func storageLimit(folder string) (int64, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return 0, err
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil {
		return 0, err
	}
	limit := int64(disk.Bavail * uint64(disk.Bsize) / 4 * 3)
	// The separator makes the walk enter a folder that is a symbolic link.
	err := filepath.Walk(folder+string(filepath.Separator), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			limit += info.Size()
		}
		return nil // What cannot be read is not NATS's.
	})
	return limit, err
}
