package cuda

import (
	"fmt"
	"sync"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
)

// module is a loaded image, whose kernels are looked up on first use.
type module struct {
	handle driver.Module

	mutex   sync.Mutex
	kernels map[kernelName]driver.Kernel
}

// kernelName is a field's or a group's name, which may be empty, and the rest.
type kernelName struct{ prefix, rest string }

func (c *card) module(name string, read func() ([]byte, error)) (*module, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.modules[name] == nil {
		image, err := read()
		if err != nil {
			return nil, err
		}
		m, err := c.load(image)
		if err != nil {
			return nil, fmt.Errorf("load the %s kernels on %s: %w", name, c.Device(), err)
		}
		c.modules[name] = m
	}
	return c.modules[name], nil
}

func (c *card) load(image []byte) (*module, error) {
	m := &module{kernels: map[kernelName]driver.Kernel{}}
	return m, c.context.Do(func() (err error) {
		m.handle, err = driver.LoadModule(image)
		return err
	})
}

// kernel needs the context to be current.
func (m *module) kernel(name kernelName) (driver.Kernel, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if k, ok := m.kernels[name]; ok {
		return k, nil
	}
	k, err := m.handle.Kernel(name.prefix + name.rest)
	if err == nil {
		m.kernels[name] = k
	}
	return k, err
}
