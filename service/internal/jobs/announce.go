package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
)

// Claim is what a process announces about the key of a queue. Its value is part of a subject.
type Claim string

// The claims. Releases that read their folder only at the start announce only Holds.
const (
	// Holds is for a key in the process's folder, or one for which a server is still receiving a job. It is also for a secret.
	Holds Claim = ""
	// Loads is for a key that a worker has found, and is loading or has failed to load.
	Loads Claim = "loads-"
	// Proves is for a key in a worker's folder that it has loaded.
	Proves Claim = "proves-"
	// Drains is for a key that has left a worker's folder, and that it keeps for the jobs accepted earlier.
	Drains Claim = "drains-"
	// Receives is for a key that has left a server's folder while a job for it was being uploaded.
	Receives Claim = "receives-"
)

// SkewAllowance is how much later than another a process may see a change to its folder, with no job left waiting for a
// key. With the time to notice a change, it is within the 10 seconds in which that takes effect.
const SkewAllowance = 4 * time.Second

// Announce makes claims about a queue's name or a secret's id, until retract is called or the connection closes. It
// sends neither the key nor the secret.
func (s *Store) Announce(id string, claims ...Claim) (retract func()) {
	var subscriptions []*nats.Subscription
	for _, claim := range claims {
		// It fails only once the connection is closed, which ends the process.
		subscription, _ := s.conn.Subscribe(heldPrefix+string(claim)+id, func(request *nats.Msg) { _ = request.Respond(nil) })
		subscriptions = append(subscriptions, subscription)
	}
	return func() {
		for _, subscription := range subscriptions {
			_ = subscription.Unsubscribe()
		}
	}
}

func (s *Store) ask(ctx context.Context, id string, claim Claim) error {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	_, err := s.conn.RequestWithContext(ctx, heldPrefix+string(claim)+id, nil)
	return err
}

// Somebody holds if some process answers for one of the claims.
func (s *Store) Somebody(ctx context.Context, id string, claims ...Claim) bool {
	for _, claim := range claims {
		if s.ask(ctx, id, claim) == nil {
			return true
		}
	}
	return false
}

// Nobody holds only if NATS itself says, for each claim in turn, that no process makes it. Silence proves nothing.
func (s *Store) Nobody(ctx context.Context, id string, claims ...Claim) bool {
	for _, claim := range claims {
		if !errors.Is(s.ask(ctx, id, claim), nats.ErrNoResponders) {
			return false
		}
	}
	return true
}
