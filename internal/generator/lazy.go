package generator

import (
	"context"
	"sync/atomic"
)

// lazy is a value that takes long to make, and is made once. Unlike with sync.OnceValues, a caller can stop waiting
// for it, and an attempt that is cancelled does not count.
type lazy[T any] struct {
	making chan struct{} // Has room for one.
	result atomic.Pointer[result[T]]
}

type result[T any] struct {
	value *T
	err   error
}

func newLazy[T any]() *lazy[T] { return &lazy[T]{making: make(chan struct{}, 1)} }

// peek returns nils if nothing has been made yet.
func (l *lazy[T]) peek() (*T, error) {
	if r := l.result.Load(); r != nil {
		return r.value, r.err
	}
	return nil, nil
}

func (l *lazy[T]) set(value *T, err error) { l.result.Store(&result[T]{value, err}) }

// get returns the value or its error, and calls create if it is the first to need them.
func (l *lazy[T]) get(ctx context.Context, create func(context.Context) (*T, error)) (*T, error) {
	if l.result.Load() != nil {
		return l.peek()
	}
	select {
	case l.making <- struct{}{}:
		defer func() { <-l.making }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.result.Load() == nil {
		value, err := create(ctx)
		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		l.set(value, err)
	}
	return l.peek()
}
