package driver

import (
	"fmt"
	"unsafe"
)

var (
	moduleLoadData    = declare("cuModuleLoadData")
	moduleGetFunction = declare("cuModuleGetFunction")
	funcGetAttribute  = declare("cuFuncGetAttribute")
	occupancy         = declare("cuOccupancyMaxActiveBlocksPerMultiprocessor")
	launchKernel      = declare("cuLaunchKernel")
)

// Module is a loaded image.
type Module uintptr

// LoadModule loads a fat binary for the life of the context.
func LoadModule(image []byte) (module Module, err error) {
	err = moduleLoadData.call(uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&image[0])))
	return module, err
}

// Kernel is a function of a module.
type Kernel struct {
	// Threads is the block size that the kernel's launch bounds name, and Blocks the number of
	// such blocks that a multiprocessor holds at once.
	Threads, Blocks int32
	handle          uintptr
}

// Kernel finds a function by name.
func (m Module) Kernel(name string) (k Kernel, err error) {
	const maxThreadsPerBlock = 0
	terminated := append([]byte(name), 0)
	if err := moduleGetFunction.call(
		uintptr(unsafe.Pointer(&k.handle)), uintptr(m), uintptr(unsafe.Pointer(&terminated[0])),
	); err != nil {
		return k, fmt.Errorf("kernel %s: %w", name, err)
	}
	if err := funcGetAttribute.call(uintptr(unsafe.Pointer(&k.Threads)), maxThreadsPerBlock, k.handle); err != nil {
		return k, err
	}
	err = occupancy.call(uintptr(unsafe.Pointer(&k.Blocks)), k.handle, uintptr(k.Threads), 0)
	if err == nil && k.Blocks == 0 {
		err = fmt.Errorf("kernel %s does not fit a multiprocessor of this card", name)
	}
	return k, err
}

// Launch queues a grid of blocks. The driver copies arguments, the kernel's struct, before it returns.
func (s Stream) Launch(k Kernel, blocks int, arguments []byte) error {
	size := uintptr(len(arguments))
	extra := struct {
		bufferTag uintptr
		buffer    *byte
		sizeTag   uintptr
		size      *uintptr
		end       uintptr
	}{1, &arguments[0], 2, &size, 0}
	return launchKernel.call(
		k.handle, uintptr(blocks), 1, 1, uintptr(k.Threads), 1, 1, 0, uintptr(s), 0, uintptr(unsafe.Pointer(&extra)),
	)
}
