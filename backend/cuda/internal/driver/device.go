package driver

import (
	"cmp"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

var (
	deviceGetCount     = declare("cuDeviceGetCount")
	deviceGet          = declare("cuDeviceGet")
	deviceGetName      = declare("cuDeviceGetName")
	deviceGetAttribute = declare("cuDeviceGetAttribute")
	deviceTotalMem     = declare("cuDeviceTotalMem_v2")
	primaryCtxRetain   = declare("cuDevicePrimaryCtxRetain")
	ctxPushCurrent     = declare("cuCtxPushCurrent_v2")
	ctxPopCurrent      = declare("cuCtxPopCurrent_v2")
)

// Values of CUdevice_attribute.
const (
	clockRate           = 13
	multiprocessorCount = 16
	memoryClockRate     = 36
	memoryBusWidth      = 37
	capabilityMajor     = 75
	capabilityMinor     = 76
)

// Device is a card and its properties.
type Device struct {
	Name                          string
	Memory                        uint64
	Major, Minor, Multiprocessors int32
	clock, memoryClock, busBits   int32
	handle                        int32
}

// BytesPerCycle is the memory's peak bandwidth, for each cycle of each multiprocessor.
func (d Device) BytesPerCycle() float64 {
	const transfersPerCycle = 2
	return transfersPerCycle * float64(d.memoryClock) * float64(d.busBits/8) / (float64(d.clock) * float64(d.Multiprocessors))
}

// DeviceCount is the number of cards that the process can see.
func DeviceCount() (int, error) {
	var count int32
	err := deviceGetCount.call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// GetDevice describes a card without creating a context on it.
func GetDevice(index int) (Device, error) {
	var d Device
	if err := deviceGet.call(uintptr(unsafe.Pointer(&d.handle)), uintptr(index)); err != nil {
		return d, err
	}
	var name [256]byte
	handle := uintptr(d.handle)
	if err := deviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)), handle); err != nil {
		return d, err
	}
	d.Name = unix.ByteSliceToString(name[:])
	if err := deviceTotalMem.call(uintptr(unsafe.Pointer(&d.Memory)), handle); err != nil {
		return d, err
	}
	for attribute, value := range map[uintptr]*int32{
		capabilityMajor: &d.Major, capabilityMinor: &d.Minor, multiprocessorCount: &d.Multiprocessors,
		clockRate: &d.clock, memoryClockRate: &d.memoryClock, memoryBusWidth: &d.busBits,
	} {
		if err := deviceGetAttribute.call(uintptr(unsafe.Pointer(value)), attribute, handle); err != nil {
			return d, err
		}
	}
	return d, nil
}

// Context is a card's primary context, which other CUDA code in the process shares.
type Context uintptr

// Retain returns the card's context, which then lasts as long as the process.
func (d Device) Retain() (context Context, err error) {
	err = primaryCtxRetain.call(uintptr(unsafe.Pointer(&context)), uintptr(d.handle))
	return context, err
}

// Do runs work with the context current. Calls on modules, memory and streams need that, and since
// it holds per OS thread, they must be made by work's own goroutine.
func (c Context) Do(work func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := ctxPushCurrent.call(uintptr(c)); err != nil {
		return err
	}
	defer func() {
		var popped Context
		popErr := ctxPopCurrent.call(uintptr(unsafe.Pointer(&popped)))
		err = cmp.Or(err, popErr)
	}()
	return work()
}
