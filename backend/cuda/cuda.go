// Package cuda is the back end that runs on an NVIDIA card. It needs Linux and the NVIDIA driver,
// and neither cgo nor the CUDA toolkit. It never falls back to the CPU.
package cuda

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/cardmemory"
	"github.com/gnitro/gnitro/kernels"
)

// Cards lists the cards that the process can see, or says why the driver shows none.
func Cards() ([]backend.Card, error) {
	if err := driver.Load(); err != nil {
		return nil, err
	}
	count, err := driver.DeviceCount()
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver shows no card")
	}
	version, err := driver.Version()
	if err != nil {
		return nil, err
	}
	cards := make([]backend.Card, count)
	for i := range cards {
		d, err := driver.GetDevice(i)
		if err != nil {
			return nil, err
		}
		cards[i] = backend.Card{
			Index: i, Name: d.Name, Memory: d.Memory,
			Capability: fmt.Sprintf("%d.%d", d.Major, d.Minor),
			Unusable:   checkSupport(int(10*d.Major+d.Minor), version),
		}
	}
	return cards, nil
}

// Compute capabilities are 10·major + minor, and CUDA versions 1000·major + 10·minor.
const (
	// minCapability is that of the oldest machine code in the images.
	minCapability = 75
	// blackwell is the first capability whose machine code needs minBlackwellVersion.
	blackwell = 100
	// minVersion is the oldest CUDA that runs the machine code of earlier cards.
	minVersion = 12000
	// minBlackwellVersion is the first CUDA that knows those cards.
	minBlackwellVersion = 12080
	// minPTXVersion is the CUDA that wrote the PTX. An older driver cannot compile it.
	minPTXVersion = 12090
)

// hasMachineCode holds for the major capabilities in kernels/targets.flags. Other cards compile the PTX.
func hasMachineCode(capability int) bool { return capability/10 <= 10 || capability/10 == 12 }

// checkSupport tells whether the images of kernels/targets.flags run on a card under a driver.
func checkSupport(capability, version int) error {
	switch {
	case capability < minCapability:
		return fmt.Errorf("its compute capability is %d.%d, and 7.5 is the least", capability/10, capability%10)
	case hasMachineCode(capability) && capability >= blackwell && version < minBlackwellVersion:
		return fmt.Errorf("it needs driver 570 (CUDA 12.8), and the driver has CUDA %d.%d", version/1000, version%1000/10)
	case !hasMachineCode(capability) && version < minPTXVersion:
		return fmt.Errorf("it needs driver 575 (CUDA 12.9), and the driver has CUDA %d.%d", version/1000, version%1000/10)
	case version < minVersion:
		return fmt.Errorf("it needs driver 525 (CUDA 12.0), and the driver has CUDA %d.%d", version/1000, version%1000/10)
	}
	return nil
}

var opened = struct {
	sync.Mutex
	cards map[int]*card
}{cards: map[int]*card{}}

// New returns the back end of the card with the given index, counted from 0.
func New(index int) (backend.Backend, error) {
	opened.Lock()
	defer opened.Unlock()
	if opened.cards[index] == nil {
		c, err := openCard(index)
		if err != nil {
			return nil, fmt.Errorf("CUDA device %d: %w", index, err)
		}
		opened.cards[index] = c
	}
	return opened.cards[index], nil
}

// card lasts as long as the process, with its context and the modules that have been needed.
type card struct {
	properties driver.Device
	context    driver.Context
	evictor    atomic.Pointer[func(bytes int) (freed bool, err error)] // Nil until a key is loaded.
	// allocatedBytes is the device memory that all sessions hold.
	allocatedBytes atomic.Int64
	// limit is what allocatedBytes may not grow beyond.
	limit atomic.Int64

	mutex   sync.Mutex
	modules map[string]*module
}

func openCard(index int) (*card, error) {
	cards, err := Cards()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(cards) {
		return nil, fmt.Errorf("no such device: found %d, numbered from 0", len(cards))
	}
	if err := cards[index].Unusable; err != nil {
		return nil, fmt.Errorf("%s is not supported: %w", cards[index].Name, err)
	}
	c := &card{modules: map[string]*module{}}
	c.SetMemoryLimit(math.MaxInt)
	if c.properties, err = driver.GetDevice(index); err != nil {
		return nil, err
	}
	c.context, err = c.properties.Retain()
	return c, err
}

func (*card) Name() string { return "cuda" }

func (c *card) Device() string { return c.properties.Name }

func (c *card) Processors() []ops.Processor { return []ops.Processor{c} }

func (*card) Needs(shape ops.KeyShape) ops.Needs { return cardmemory.Needs(shape) }

func (*card) Layout(shape ops.KeyShape, budget int) ops.Layout {
	return cardmemory.Within(shape, budget)
}

func (c *card) SetEvictor(evict func(int) (bool, error)) { c.evictor.Store(&evict) }

func (c *card) SetMemoryLimit(bytes int) { c.limit.Store(int64(bytes)) }

func (c *card) Open(f curve.FieldInfo) (ops.AnySession, error) { return specialise(f)(c) }

//go:generate go run ../../internal/curve/generate -fields

// perCurve opens a session.
type perCurve func(*card) (ops.AnySession, error)

func forField[F comparable](host *curve.Field[F]) perCurve {
	return func(on *card) (ops.AnySession, error) {
		m, err := on.module(host.Name, func() ([]byte, error) { return kernels.FieldImage(host.Name) })
		if err != nil {
			return nil, err
		}
		return (&field[F]{host, newSession(on, m)}).newFieldSession(), nil
	}
}

func forCurve[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) perCurve {
	return func(on *card) (ops.AnySession, error) {
		m, err := on.module(c.ID.String(), func() ([]byte, error) { return kernels.Image(c.ID) })
		if err != nil {
			return nil, err
		}
		f := &field[F]{c.Fr, newSession(on, m)}
		return f.newFieldSession(&group[F, G1]{c.G1, f}, &group[F, G2]{c.G2, f}), nil
	}
}

func (f *field[F]) newFieldSession(groups ...any) *ops.FieldSession[F] {
	s := f.session
	return &ops.FieldSession[F]{Field: f, Groups: groups, FreeMemory: s.card.freeMemory, Reserve: s.reserve, Release: s.close}
}
