package poly

import (
	"errors"
	"runtime"
	"sync"
)

// gate lets calls use some memory until it is released.
type gate struct {
	mutex   sync.Mutex
	closed  bool
	users   sync.WaitGroup
	release sync.Once
}

// enter reports whether the gate is open. If so, it stays so until users.Done.
func (g *gate) enter() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.closed {
		g.users.Add(1)
	}
	return !g.closed
}

// shut turns new calls away, waits for the others, and calls release if it is the first to.
func (g *gate) shut(release func() error) (err error) {
	g.mutex.Lock()
	g.closed = true
	g.mutex.Unlock()
	g.users.Wait()
	g.release.Do(func() { err = release() })
	return err
}

// object is memory that can be freed ahead of its device.
type object struct {
	device *Device
	gate   gate
}

func (o *object) free(release func() error) error {
	if o.device == nil || !o.device.gate.enter() {
		return nil
	}
	defer o.device.gate.users.Done()
	return o.gate.shut(release)
}

// use runs work while d and the given objects stay alive.
func use[F comparable](d *Device, work func(*field[F]) error, objects ...*object) error {
	if d == nil || d.sessions == nil {
		return errors.New("expected a Device from Open, and data made on it")
	}
	defer runtime.KeepAlive(d)
	gates := []*gate{&d.gate}
	for _, o := range objects {
		if o.device != d {
			return errors.New("the operands are on different devices")
		}
		gates = append(gates, &o.gate)
	}
	for _, g := range gates {
		if !g.enter() {
			return ErrClosed
		}
		defer g.users.Done()
	}
	f, err := fieldOn[F](d)
	if err != nil {
		return err
	}
	return work(f)
}
