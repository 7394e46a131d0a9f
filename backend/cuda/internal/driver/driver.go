// Package driver binds the few calls of the CUDA driver API that the back end needs, without cgo.
package driver

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

type function struct {
	name    string
	address uintptr
}

var functions []*function

func declare(name string) *function {
	functions = append(functions, &function{name: name})
	return functions[len(functions)-1]
}

//go:uintptrescapes
func (f *function) call(args ...uintptr) error {
	if status, _, _ := purego.SyscallN(f.address, args...); uint32(status) != 0 {
		return &Error{f.name, int(uint32(status))}
	}
	return nil
}

var (
	initialise     = declare("cuInit")
	getErrorString = declare("cuGetErrorString")
	getVersion     = declare("cuDriverGetVersion")
)

// Load opens and initialises the driver. Nothing else may be called unless it has succeeded.
var Load = sync.OnceValue(func() error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("the CUDA back end runs on Linux, not on %s", runtime.GOOS)
	}
	runtime.LockOSThread() // The loader keeps the reason for a failure per thread.
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return fmt.Errorf("no NVIDIA driver: %w", err)
	}
	for _, f := range functions {
		if f.address, err = purego.Dlsym(library, f.name); err != nil {
			return fmt.Errorf("the NVIDIA driver is too old: %w", err)
		}
	}
	return initialise.call(0)
})

// Version is the newest CUDA release that the driver supports, as 1000·major + 10·minor.
func Version() (int, error) {
	var version int32
	err := getVersion.call(uintptr(unsafe.Pointer(&version)))
	return int(version), err
}
