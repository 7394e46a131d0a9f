package solver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// CacheVersion names the meaning of a Cache's words.
const CacheVersion = 4

// Stamp says what compiled a Cache.
type Stamp struct {
	Version int    `json:"version"`
	Gnark   string `json:"gnark"`
	// Declined is why the system was left to gnark's solver, if it was.
	Declined string `json:"declined,omitempty"`
}

// Stale says why this program cannot use the cache, or is nil.
func (s Stamp) Stale() error {
	if s.Version != CacheVersion || s.Gnark != LinkedGnark() {
		return fmt.Errorf("it is of version %d with gnark %s, and this program's of version %d with gnark %s",
			s.Version, s.Gnark, CacheVersion, LinkedGnark())
	}
	return nil
}

// Cache is a compiled system in flat arrays.
type Cache[F comparable] struct {
	Stamp
	Words     []uint32
	Constants []F
}

// Cache flattens the program. Each list in the words has its length before it.
func (s *Solver[F]) Cache() Cache[F] {
	c, p := Cache[F]{Stamp: Stamp{Version: CacheVersion, Gnark: LinkedGnark()}}, s.program
	if p == nil {
		c.Declined = s.WhyGnark.Error()
		return c
	}
	put := func(words ...uint32) { c.Words = append(c.Words, words...) }
	list := func(words []uint32) { put(uint32(len(words))); put(words...) }
	put(uint32(len(p.hints)), uint32(len(p.logged)), uint32(len(p.tables)), uint32(len(p.wide)), uint32(len(p.tasks)))
	list(p.wordPages)
	put(uint32(p.firstTailTask), uint32(len(p.tail.batches)))
	for _, b := range p.tail.batches {
		put(uint32(b.Side))
		list(recast[uint32](b.Definitions))
	}
	list(recast[uint32](p.tail.known))
	for _, h := range p.hints {
		put(uint32(h.id))
	}
	list(recast[uint32](p.shapes))
	for _, wire := range slices.Sorted(maps.Keys(p.logged)) {
		put(wire, p.logged[wire])
	}
	for _, t := range p.tables {
		put(uint32(len(t.starts)))
		list(t.data)
	}
	for _, call := range p.wide {
		list(call.data)
	}
	for _, t := range p.tasks {
		put(t.temporaries, t.firstConstant, t.firstWire, uint32(t.rank), uint32(t.rank>>32))
		list(t.code)
		list(t.successors)
	}
	c.Constants = p.constants
	return c
}

// FromCache is New for a cache that is not stale. The solver reads its arrays in place.
func FromCache[F comparable](system *circuit.System[F], c Cache[F], config Config) (s *Solver[F], err error) {
	if config.UseGnark {
		return New(system, config)
	}
	if c.Declined != "" {
		return leftToGnark(system, config, errors.New(c.Declined))
	}
	defer func() {
		if cause := recover(); cause != nil {
			s, err = nil, fmt.Errorf("the compiled solver is damaged: %v", cause)
		}
	}()
	return newSolver(c.program(system), config), nil
}

// recast views an array of words as one of structures of words, or the reverse.
func recast[To, From comparable](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*curve.SizeOf[From]()/curve.SizeOf[To]())
}

// program panics on a cache that would hang a solve or exhaust memory. Other damage shows as a panic in a
// task, which executeGuarded recovers.
func (c Cache[F]) program(system *circuit.System[F]) *program[F] {
	words := slices.Clip(c.Words)
	take := func(n uint32) (taken []uint32) {
		taken, words = words[:n:n], words[n:]
		return taken
	}
	get := func() uint32 { return take(1)[0] }
	p, counts := newProgram(system), take(5)
	p.constants, p.wordPages = c.Constants, take(get())
	if len(p.wordPages) > 0 && int(slices.Max(p.wordPages)) > system.Wires/pageWires {
		panic("a page of words is out of range")
	}
	p.firstTailTask = int(get())
	for range get() {
		side := sparse.Side(get())
		p.tail.batches = append(p.tail.batches, sparse.Batch{Side: side, Definitions: recast[sparse.Definition](take(get()))})
	}
	p.tail.known = recast[Span](take(get()))
	if p.firstTailTask > int(counts[4]) || slices.ContainsFunc(p.tail.known, func(s Span) bool { return s.Begin > s.End || int(s.End) > system.Wires }) {
		panic("the tail is out of range")
	}
	for _, id := range take(counts[0]) {
		p.hints = append(p.hints, newHintUse[F](&system.Summary, gnarksolver.HintID(id)))
	}
	p.shapes = recast[callShape](take(get()))
	if slices.ContainsFunc(p.shapes, func(s callShape) bool { return s.hint >= counts[0] }) {
		panic("a hint is out of range")
	}
	for range counts[1] {
		wire := get()
		p.logged[wire] = get()
	}
	for range counts[2] {
		entries := get()
		data := take(get())
		p.tables = append(p.tables, table{data: data, starts: p.offsets(data, 0, entries, 1)})
	}
	for range counts[3] {
		p.wide = append(p.wide, p.newWideCall(take(get())))
	}
	for range counts[4] {
		head := take(5)
		t := task{temporaries: head[0], firstConstant: head[1], firstWire: head[2], rank: uint64(head[4])<<32 | uint64(head[3])}
		t.code = take(get())
		t.successors = take(get())
		p.tasks = append(p.tasks, t)
	}
	for id, t := range p.tasks {
		if int(t.temporaries) > len(t.code) || int(t.firstConstant) > len(p.constants) || int(t.firstWire) > system.Wires ||
			len(t.successors) > 0 && int(slices.Min(t.successors)) <= id {
			panic(fmt.Sprintf("task %d is out of order or size", id))
		}
	}
	return p.finish()
}
