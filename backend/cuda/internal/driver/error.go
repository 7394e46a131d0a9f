package driver

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gnitro/gnitro/backend"
)

// Error is a failed driver call. A kernel's fault surfaces in whichever call comes next.
type Error struct {
	Call string
	Code int // A CUresult.
}

const outOfMemory = 2

// ErrCannotPin matches the error of an AllocatePinned that the system refuses, on a card that works.
var ErrCannotPin = errors.New("host memory cannot be pinned")

// pinningCodes are the ways in which systems refuse.
var pinningCodes = []int{
	1, // An invalid value: the size is beyond what the system pins at once.
	outOfMemory,
	304, // A call to the operating system failed.
	800, // Not permitted.
	801, // Not supported.
}

// fatalCodes leave no usable context. After most of them, every later call returns the same code.
var fatalCodes = []int{
	4,   // The driver is shutting down.
	214, // An uncorrectable ECC error.
	220, // The same on NVLink.
	226, // An exception that the card contained.
	700, // An illegal address.
	702, // The display's watchdog ended a kernel.
	709, // Other code in the process destroyed the context.
	710, // A failed assertion.
	714, // A stack fault.
	715, // An illegal instruction.
	716, // A misaligned address.
	717, // An address in the wrong space.
	718, // A wrapped program counter.
	719, // Any other exception in a kernel.
	721, // Tensor memory was left allocated.
	810, // The MPS server ended this client.
	911, // A device outside CUDA failed.
}

func (e *Error) Error() string {
	text := new(byte)
	_, _, _ = purego.SyscallN(getErrorString.address, uintptr(e.Code), uintptr(unsafe.Pointer(&text)))
	message := fmt.Sprintf("%s: %s (CUDA error %d)", e.Call, unix.BytePtrToString(text), e.Code)
	if e.Is(backend.ErrDeviceLost) {
		return fmt.Sprintf("%v: %s", backend.ErrDeviceLost, message)
	}
	return message
}

// Is matches the errors of package backend, and ErrCannotPin.
func (e *Error) Is(target error) bool {
	return target == backend.ErrDeviceLost && slices.Contains(fatalCodes, e.Code) ||
		target == backend.ErrNoMemory && e.Code == outOfMemory && e.Call != memHostAlloc.name ||
		target == ErrCannotPin && e.Call == memHostAlloc.name && slices.Contains(pinningCodes, e.Code)
}
