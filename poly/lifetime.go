package poly

import (
	"errors"
	"runtime"
	"sync"
)

// users counts the calls that use some memory, so that releasing it can wait for them.
type users struct {
	mutex   sync.Mutex
	closed  bool
	active  sync.WaitGroup
	release sync.Once
}

// enter reports whether the memory is still there. If so, it stays until active.Done.
func (u *users) enter() bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if !u.closed {
		u.active.Add(1)
	}
	return !u.closed
}

// close refuses new calls, waits for the others, and calls release if it is the first to.
func (u *users) close(release func() error) (err error) {
	u.mutex.Lock()
	u.closed = true
	u.mutex.Unlock()
	u.active.Wait()
	u.release.Do(func() { err = release() })
	return err
}

// orZero lets a nil Batch or Bases act as a zero one, whose methods fail with an error.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// object is memory that can be freed ahead of its device.
type object struct {
	device *Device
	users  users
}

func (o *object) free(release func() error) error {
	if o.device == nil || !o.device.users.enter() {
		return nil
	}
	defer o.device.users.active.Done()
	return o.users.close(release)
}

// use runs work while d and the given objects stay alive.
func use[F comparable](d *Device, work func(*field[F]) error, objects ...*object) error {
	if d == nil || d.sessions == nil {
		return errors.New("expected a Device from Open, and data made on it")
	}
	defer runtime.KeepAlive(d)
	all := []*users{&d.users}
	for _, o := range objects {
		if o.device != d {
			return errors.New("the operands are on different devices")
		}
		all = append(all, &o.users)
	}
	for _, u := range all {
		if !u.enter() {
			return ErrClosed
		}
		defer u.active.Done()
	}
	f, err := fieldOn[F](d)
	if err != nil {
		return err
	}
	return work(f)
}
