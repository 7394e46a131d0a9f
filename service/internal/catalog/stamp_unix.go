//go:build unix

package catalog

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// stampOf includes the time of the inode's last change, which tells of a copy in place that keeps the size and the modification time.
func stampOf(path string) (string, error) {
	var s unix.Stat_t
	err := unix.Stat(path, &s)
	return fmt.Sprint(s.Dev, s.Ino, s.Size, s.Mtim, s.Ctim), err
}
