//go:build !linux

package bench

// peakResidentMiB is measured on Linux alone.
func peakResidentMiB() int { return 0 }
