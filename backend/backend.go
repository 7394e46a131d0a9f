// Package backend names the place where a prover's or a setup's arithmetic runs. Packages
// backend/cpu and backend/cuda make back ends, and backend/auto chooses between them.
package backend

// Backend is a handle on a processor, passed to prover.WithBackend or setup.WithBackend. It is safe
// for concurrent use and needs no closing. Only gnitro's own back ends are accepted.
type Backend interface {
	// Name is "cpu" or "cuda".
	Name() string
	// Device describes the hardware, such as "NVIDIA H200".
	Device() string
}
