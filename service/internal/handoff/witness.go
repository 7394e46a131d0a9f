package handoff

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

// Witness is one request's body, in the clear. It is wiped once its request and all who have borrowed it are done.
type Witness struct {
	// Data may be read as far as Await has said, and whole once the job is queued.
	Data []byte

	table *Table
	id    string
	// users is guarded by the table's mutex.
	users int

	// Receive signals progress once arrived has reached wanted.
	arrived, wanted atomic.Int64
	progress        chan struct{}

	headStart atomic.Pointer[HeadStart]
}

// HeadStart is a proof that began while its witness was arriving. Exactly one of its functions is called, once.
type HeadStart struct {
	// Finish lets the proof go on, and waits for it.
	Finish func(context.Context) (*jobs.Result, error)
	// Cancel does not wait.
	Cancel func()
}

// Receive fills Data from a body of exactly that length.
func (w *Witness) Receive(body io.Reader) error {
	for arrived := 0; arrived < len(w.Data); {
		n, err := io.ReadAtLeast(body, w.Data[arrived:], 1)
		arrived += n
		if w.arrived.Store(int64(arrived)); err != nil {
			return err
		}
		if int64(arrived) >= w.wanted.Load() {
			select {
			case w.progress <- struct{}{}:
			default:
			}
		}
	}
	_, err := io.Copy(io.Discard, body) // The body learns of its end only from a read.
	return err
}

// Await returns how many bytes have arrived, once they are at least so many. Only one goroutine may call it.
func (w *Witness) Await(ctx context.Context, bytes int) (arrived int, err error) {
	for w.wanted.Store(int64(bytes)); w.arrived.Load() < int64(bytes); {
		select {
		case <-w.progress:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	return int(w.arrived.Load()), nil
}

// SetHeadStart must come before Close.
func (w *Witness) SetHeadStart(h *HeadStart) { w.headStart.Store(h) }

// TakeHeadStart returns nil if there is none, or it has been taken.
func (w *Witness) TakeHeadStart() *HeadStart { return w.headStart.Swap(nil) }

// Close ends the request's use. Later attempts at the job look for a stored witness.
func (w *Witness) Close() {
	w.table.mutex.Lock()
	delete(w.table.witnesses, w.id)
	w.table.mutex.Unlock()
	if h := w.TakeHeadStart(); h != nil {
		h.Cancel()
	}
	w.Release()
}

// Release ends a borrower's use. The last has the witness wiped in the background, so that no answer waits for that.
func (w *Witness) Release() {
	w.table.mutex.Lock()
	defer w.table.mutex.Unlock()
	if w.users--; w.users == 0 {
		go w.table.giveBack(w.Data[:w.arrived.Load()])
	}
}
