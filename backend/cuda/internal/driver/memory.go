package driver

import "unsafe"

var (
	memAlloc     = declare("cuMemAlloc_v2")
	memGetInfo   = declare("cuMemGetInfo_v2")
	memFree      = declare("cuMemFree_v2")
	memHostAlloc = declare("cuMemHostAlloc")
	memFreeHost  = declare("cuMemFreeHost")
)

// FreeMemory is the number of bytes that nobody has allocated on the card.
func FreeMemory() (int, error) {
	var free, total uint64
	err := memGetInfo.call(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return int(free), err
}

// Pointer is an address on the device. Zero is null.
type Pointer uint64

// Add returns the address that lies some bytes further.
func (p Pointer) Add(bytes int) Pointer { return p + Pointer(bytes) }

// Allocate returns uninitialised device memory of a positive size.
func Allocate(bytes int) (p Pointer, err error) {
	err = memAlloc.call(uintptr(unsafe.Pointer(&p)), uintptr(bytes))
	return p, err
}

// Free releases what Allocate returned.
func (p Pointer) Free() error { return memFree.call(uintptr(p)) }

// HostMemory is what copies read and write. They are asynchronous, so it is either pinned, or on the
// heap and kept alive by its owner until the stream has been waited for.
type HostMemory []byte

// AllocatePinned returns uninitialised pinned memory of a positive size, which all contexts know.
func AllocatePinned(bytes int) (HostMemory, error) {
	const portable = 1
	var start *byte
	if err := memHostAlloc.call(uintptr(unsafe.Pointer(&start)), uintptr(bytes), portable); err != nil {
		return nil, err
	}
	return unsafe.Slice(start, bytes), nil
}

// Free releases what AllocatePinned returned.
func (p HostMemory) Free() error { return memFreeHost.call(p.address()) }

func (p HostMemory) address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(p))) }
