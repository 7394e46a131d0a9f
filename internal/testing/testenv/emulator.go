package testenv

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/backend/cuda"
)

// Emulator is the emulated driver of kernels/emulator, with two devices, loaded into this process.
type Emulator struct {
	// Folder holds libcuda.so.1, for a child's LD_LIBRARY_PATH.
	Folder string
	// FailCall makes the n-th driver call from now fail with a code, or none for 0. It returns what
	// was left of the previous count, which is 0 if that failure happened.
	FailCall func(n, code int) int
	// SkipKernels makes launches do nothing, for tests that look only at the calls.
	SkipKernels func(skip bool)
	// SetFatal kills a device's context with a code, or with 0 revives it, as no card can.
	SetFatal func(device, code int)
	// SetMemory changes a device's size, or with 0 restores it.
	SetMemory func(device, bytes int)
	// SetPinnable limits the host memory that can be pinned, or with a negative number lifts the limit.
	SetPinnable func(bytes int)
	// FlipBit changes a word, counted round one of a device's allocations, if it has so many.
	FlipBit func(device, allocation, word int) bool
	// PeakBytes is the most that UsedBytes has been since the last call.
	UsedBytes, PeakBytes, Launches func(device int) int
	// Sleeps counts the waits that have used no core.
	Sleeps func() int
	// LiveObjects counts allocations, streams and events.
	LiveObjects func() int
	// UnwipedFrees counts allocations that were freed with anything but zeros in them.
	UnwipedFrees    func() int
	PinnedMemoryHas func(bytes []byte, length int) bool
}

// Codes for FailCall. An IllegalAddress kills the context.
const (
	OutOfMemory    = 2
	IllegalAddress = 700
	UnknownError   = 999
)

var emulator struct {
	sync.Mutex
	*Emulator
}

// Emulate builds and loads the emulated driver, which the loader then hands to whoever asks for
// libcuda.so.1. It skips the test on a real card.
func Emulate(t testing.TB) *Emulator {
	t.Helper()
	if OnCard() {
		t.Skip("needs the emulated driver")
	}
	emulator.Lock()
	defer emulator.Unlock()
	if emulator.Emulator == nil {
		path := buildEmulator(t, Root(t))
		library, err := purego.Dlopen(path, purego.RTLD_NOW)
		require.NoError(t, err)
		e := &Emulator{Folder: filepath.Dir(path)}
		purego.RegisterLibFunc(&e.FailCall, library, "emulator_fail_call")
		purego.RegisterLibFunc(&e.Sleeps, library, "emulator_sleeps")
		purego.RegisterLibFunc(&e.LiveObjects, library, "emulator_live_objects")
		purego.RegisterLibFunc(&e.UnwipedFrees, library, "emulator_unwiped_frees")
		purego.RegisterLibFunc(&e.SetFatal, library, "emulator_set_fatal")
		purego.RegisterLibFunc(&e.SetMemory, library, "emulator_set_memory")
		purego.RegisterLibFunc(&e.SetPinnable, library, "emulator_set_pinnable")
		purego.RegisterLibFunc(&e.FlipBit, library, "emulator_flip_bit")
		purego.RegisterLibFunc(&e.UsedBytes, library, "emulator_used_bytes")
		purego.RegisterLibFunc(&e.PeakBytes, library, "emulator_peak_bytes")
		purego.RegisterLibFunc(&e.Launches, library, "emulator_launches")
		purego.RegisterLibFunc(&e.PinnedMemoryHas, library, "emulator_pinned_memory_has")
		purego.RegisterLibFunc(&e.SkipKernels, library, "emulator_skip_kernels")
		emulator.Emulator = e
	}
	return emulator.Emulator
}

// GPU returns the CUDA back end, on the card or on the emulator.
func GPU(t testing.TB) backend.Backend {
	t.Helper()
	if !OnCard() {
		Emulate(t)
	}
	b, err := cuda.New(0)
	require.NoError(t, err)
	return b
}

// EachBackend runs a subtest on the CPU and one on the GPU. With -short it leaves out the emulator.
func EachBackend(t *testing.T, test func(*testing.T, backend.Backend)) {
	t.Helper()
	backends := []backend.Backend{cpu.New()}
	if OnCard() || !testing.Short() {
		backends = append(backends, GPU(t))
	}
	for _, b := range backends {
		t.Run(b.Name(), func(t *testing.T) { test(t, b) })
	}
}
