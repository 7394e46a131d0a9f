//go:build !linux && !darwin

package broker

// storageLimit leaves the limit to NATS, which on Windows takes a fixed 1 TiB.
func storageLimit(string) (int64, error) { return 0, nil }
