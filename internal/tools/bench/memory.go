package bench

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// deviceMeter tells how far a device's free memory has fallen since it was made.
type deviceMeter struct {
	session ops.AnySession
	free    func() (int, error)
	before  int
	err     error
}

func newDeviceMeter(b backend.Backend) (*deviceMeter, error) {
	session, err := ops.OpenField(b, curve.KoalaBear) // Any field tells, and this one loads the least.
	if err != nil {
		return nil, err
	}
	m := &deviceMeter{session: session, free: session.FreeMemory}
	m.before, m.err = m.free()
	return m, nil
}

func (m *deviceMeter) takenMiB() int {
	free, err := m.free()
	m.err = cmp.Or(m.err, err)
	return (m.before - free) >> 20
}

// close returns any error of the readings.
func (m *deviceMeter) close() error { return errors.Join(m.err, m.session.Close()) }

// hostMemory returns the live heap and, on Linux, the process's peak resident size, in MiB.
func hostMemory() (heap, peak int) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc >> 20), peakResidentMiB()
}
