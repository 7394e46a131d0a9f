package jobs

import (
	"context"
	"fmt"
	"maps"
	"sync"
)

// offers is the queues of a server's circuits.
type offers struct {
	mutex sync.Mutex
	// current maps a circuit's name to the queue that takes its new jobs.
	current map[string]string
	// retired maps each queue that took a circuit's jobs earlier, and may still have some, to the circuit's name.
	retired map[string]string
}

// Offer makes a queue, and has it stand for the circuit from now on. It is for a server's store.
func (s *Store) Offer(ctx context.Context, circuit, queue string) error {
	if err := s.provisionQueue(ctx, queue, true); err != nil {
		return fmt.Errorf("set up the queue of %s: %w", circuit, err)
	}
	s.offers.set(circuit, queue)
	return nil
}

// Withdraw leaves a circuit's queue to be removed once it is empty.
func (s *Store) Withdraw(circuit string) { s.offers.set(circuit, "") }

func (o *offers) set(circuit, queue string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if earlier, ok := o.current[circuit]; ok {
		o.retired[earlier] = circuit
		delete(o.current, circuit)
	}
	if queue != "" {
		o.current[circuit] = queue
		delete(o.retired, queue)
	}
}

// snapshot returns a copy of current.
func (o *offers) snapshot() map[string]string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return maps.Clone(o.current)
}

// queuesOf returns a circuit's queues, each with whether it is the current one.
func (o *offers) queuesOf(circuit string) map[string]bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	queues := map[string]bool{}
	if queue, ok := o.current[circuit]; ok {
		queues[queue] = true
	}
	for queue, name := range o.retired {
		if name == circuit {
			queues[queue] = false
		}
	}
	return queues
}

// forget is for a retired queue that has been removed.
func (o *offers) forget(queue string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.retired, queue)
}
