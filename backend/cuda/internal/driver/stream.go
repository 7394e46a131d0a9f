package driver

import "unsafe"

var (
	streamCreate      = declare("cuStreamCreateWithPriority")
	streamDestroy     = declare("cuStreamDestroy_v2")
	streamSynchronize = declare("cuStreamSynchronize")
	memcpyHtoD        = declare("cuMemcpyHtoDAsync_v2")
	memcpyDtoH        = declare("cuMemcpyDtoHAsync_v2")
	memset            = declare("cuMemsetD8Async")
)

// Stream runs work in order, beside other streams.
type Stream uintptr

// NewStream returns a stream. The blocks of an urgent one are scheduled before others.
func NewStream(urgent bool) (s Stream, err error) {
	const nonBlocking = 1
	priority := 0
	if urgent {
		priority = -1
	}
	err = streamCreate.call(uintptr(unsafe.Pointer(&s)), nonBlocking, uintptr(priority))
	return s, err
}

// Destroy releases the stream.
func (s Stream) Destroy() error { return streamDestroy.call(uintptr(s)) }

// Wait returns when all queued work is done, with any error that it met.
func (s Stream) Wait() error { return streamSynchronize.call(uintptr(s)) }

// Upload queues a copy to the device.
func (s Stream) Upload(to Pointer, from HostMemory) error {
	return memcpyHtoD.call(uintptr(to), from.address(), uintptr(len(from)), uintptr(s))
}

// Download queues a copy from the device.
func (s Stream) Download(to HostMemory, from Pointer) error {
	return memcpyDtoH.call(to.address(), uintptr(from), uintptr(len(to)), uintptr(s))
}

// Fill queues the setting of a range of bytes.
func (s Stream) Fill(to Pointer, value byte, bytes int) error {
	return memset.call(uintptr(to), uintptr(value), uintptr(bytes), uintptr(s))
}
