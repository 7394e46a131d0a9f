package driver

import (
	"errors"
	"unsafe"
)

var (
	eventCreate      = declare("cuEventCreate")
	eventDestroy     = declare("cuEventDestroy_v2")
	eventRecord      = declare("cuEventRecord")
	eventSynchronize = declare("cuEventSynchronize")
	streamQuery      = declare("cuStreamQuery")
)

// Event lets a thread sleep until a stream's work is done.
type Event uintptr

// NewEvent returns an event for Sleep.
func NewEvent() (e Event, err error) {
	const blockingSync, disableTiming = 1, 2
	err = eventCreate.call(uintptr(unsafe.Pointer(&e)), blockingSync|disableTiming)
	return e, err
}

// Destroy releases the event.
func (e Event) Destroy() error { return eventDestroy.call(uintptr(e)) }

// Sleep is Wait without using a core.
func (s Stream) Sleep(on Event) error {
	if err := eventRecord.call(uintptr(on), uintptr(s)); err != nil {
		return err
	}
	return eventSynchronize.call(uintptr(on))
}

// IsDone reports whether all queued work is.
func (s Stream) IsDone() (bool, error) {
	const notReady = 600
	err := streamQuery.call(uintptr(s))
	if failure := (*Error)(nil); errors.As(err, &failure) && failure.Code == notReady {
		return false, nil
	}
	return err == nil, err
}
