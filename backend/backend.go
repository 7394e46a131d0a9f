// Package backend names the place where a prover's or a setup's arithmetic runs. Packages
// backend/cpu and backend/cuda make back ends, and backend/auto chooses between them.
package backend

import "errors"

var (
	// ErrNoMemory is wrapped by the error for work that does not fit a card, its limit or a budget.
	ErrNoMemory = errors.New("not enough device memory")
	// ErrDeviceLost is wrapped by every error from a card after a fault that killed its context.
	// Nothing works on that card again in this process.
	ErrDeviceLost = errors.New("the card is lost to this process, which must be restarted to use it again")
)

// Backend is a handle on a processor, passed to prover.WithBackend or setup.WithBackend. It is safe
// for concurrent use and needs no closing. Only gnitro's own back ends are accepted.
type Backend interface {
	// Name is "cpu" or "cuda".
	Name() string
	// Device describes the hardware, such as "NVIDIA H200".
	Device() string
}

// Card describes a GPU.
type Card struct {
	// Index is the number that cuda.New and the --device flag take.
	Index int
	Name  string
	// Memory is the total, in bytes.
	Memory uint64
	// Capability is the CUDA compute capability, such as "9.0".
	Capability string
	// Unusable says why the kernels cannot run on the card, and is nil where they can.
	Unusable error
}
