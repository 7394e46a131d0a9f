package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Layout is what a server needs NATS to have.
type Layout struct {
	// Replicas is the number of copies of each stream. With 0, a stream that exists keeps its own, and a
	// new one gets three in a cluster.
	Replicas int
	// Lease is how long a worker may be silent before its jobs go to others.
	Lease time.Duration
	Log   *slog.Logger
}

const (
	// clusterReplicas is the fewest copies that survive the loss of a node.
	clusterReplicas = 3
	// defaultBudget is shared among the streams where an account demands max_bytes and has more than
	// this to give. It holds a full default queue of 16 MiB witnesses.
	defaultBudget = 8 << 30
	// minStreamBytes is the least max_bytes worth asking for: two chunks.
	minStreamBytes = 2 * ChunkBytes
)

// streamSpec is a stream's settings, and the fraction of the budget that it gets where max_bytes is demanded.
type streamSpec struct {
	config jetstream.StreamConfig
	share  float64
}

// If a limit is set, a full stream refuses new witnesses and new jobs. It drops the oldest records,
// since refusing to write one would keep running jobs from ending.
var streamSpecs = []streamSpec{
	// A chunk never changes, so any replica may serve it. Records come from the leader, since a replica may be behind.
	{jetstream.StreamConfig{
		Name: witnessStream, Subjects: []string{witnessPrefix + "*.*"}, MaxMsgsPerSubject: 1, AllowDirect: true, Discard: jetstream.DiscardNew,
	}, 5.0 / 8},
	{jetstream.StreamConfig{Name: recordStream, Subjects: []string{recordPrefix + "*"}, MaxMsgsPerSubject: 1}, 1.0 / 8},
	{jetstream.StreamConfig{
		Name: queueStream, Subjects: []string{queuePrefix + "*.*"}, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
	}, 1.0 / 64},
}

// provision makes the streams and queues that are missing. At a server's start it also applies the
// layout to the streams that exist. It does not later on, so that servers which disagree do not take turns.
func (s *Store) provision(ctx context.Context, atStart bool) error {
	for _, spec := range streamSpecs {
		stream, err := s.stream(ctx, spec.config.Name)
		if isAbsent(err) {
			if !atStart {
				s.layout.Log.Warn("NATS has lost a stream and the jobs in it: making it again", "stream", spec.config.Name)
			}
			err = s.createStream(ctx, spec)
		} else if err == nil && atStart {
			err = s.updateStream(ctx, stream.CachedInfo().Config, spec.config)
		}
		if err != nil {
			return fmt.Errorf("set up the stream %s: %w", spec.config.Name, err)
		}
	}
	for circuit, queue := range s.offers.snapshot() {
		if err := s.provisionQueue(ctx, queue, false); err != nil {
			return fmt.Errorf("set up the queue of %s: %w", circuit, err)
		}
	}
	return nil
}

func (s *Store) createStream(ctx context.Context, spec streamSpec) error {
	config := spec.config
	config.Replicas, config.AllowMsgTTL = cmp.Or(s.layout.Replicas, 1), true
	if s.layout.Replicas == 0 && s.conn.ConnectedClusterName() != "" {
		config.Replicas = clusterReplicas
	}
	err := s.saveStream(ctx, s.js.CreateStream, config)
	if hasCode(err, codeMaxBytesRequired) {
		if config.MaxBytes, err = s.maxBytesFor(ctx, spec.share, config.Replicas); err != nil {
			return err
		}
		// The node's own limit is hidden from its clients, and may be below the account's.
		for err = s.saveStream(ctx, s.js.CreateStream, config); isFull(err) && config.MaxBytes/2 >= minStreamBytes; {
			config.MaxBytes /= 2
			err = s.saveStream(ctx, s.js.CreateStream, config)
		}
		if err == nil {
			s.layout.Log.Info("the NATS account demands a limit on each stream", "stream", config.Name, "max_bytes", config.MaxBytes)
		}
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // Another server has just made it.
		return fmt.Errorf("create it with %d replicas: %w", config.Replicas, err)
	}
	return nil
}

// maxBytesFor returns a share of the account's storage, within its limit for one stream.
func (s *Store) maxBytesFor(ctx context.Context, share float64, replicas int) (int64, error) {
	account, err := retry(ctx, s.conn, s.js.AccountInfo)
	if err != nil {
		return 0, err
	}
	// A tier's limit counts one copy of each message, and the limit of an account without tiers counts them all.
	tier, tiered := account.Tiers[fmt.Sprint("R", replicas)]
	if !tiered {
		tier = account.Tier
		tier.Limits.MaxStore /= int64(replicas)
	}
	budget := int64(defaultBudget)
	if tier.Limits.MaxStore > 0 {
		budget = min(budget, tier.Limits.MaxStore)
	}
	maxBytes := int64(float64(budget) * share)
	if tier.Limits.StoreMaxStreamBytes > 0 {
		maxBytes = min(maxBytes, tier.Limits.StoreMaxStreamBytes)
	}
	return maxBytes, nil
}

// updateStream changes only the settings that the service depends on, and so keeps an operator's limits.
func (s *Store) updateStream(ctx context.Context, found, needed jetstream.StreamConfig) error {
	if found.Retention != needed.Retention {
		return fmt.Errorf("its retention is %v, and must be %v", found.Retention, needed.Retention)
	}
	replicas, perSubject := cmp.Or(s.layout.Replicas, found.Replicas), cmp.Or(needed.MaxMsgsPerSubject, found.MaxMsgsPerSubject)
	if found.AllowMsgTTL && found.AllowDirect == needed.AllowDirect && slices.Equal(found.Subjects, needed.Subjects) &&
		found.Replicas == replicas && found.MaxMsgsPerSubject == perSubject {
		return nil
	}
	found.AllowMsgTTL, found.AllowDirect, found.Subjects = true, needed.AllowDirect, needed.Subjects
	found.Replicas, found.MaxMsgsPerSubject = replicas, perSubject
	return s.saveStream(ctx, s.js.UpdateStream, found)
}

func (s *Store) saveStream(
	ctx context.Context, save func(context.Context, jetstream.StreamConfig) (jetstream.Stream, error), config jetstream.StreamConfig,
) error {
	stream, err := retry(ctx, s.conn, func(ctx context.Context) (jetstream.Stream, error) { return save(ctx, config) })
	if err == nil && !stream.CachedInfo().Config.AllowMsgTTL {
		return fmt.Errorf("NATS %s cannot expire single messages: 2.11 or later is needed", s.conn.ConnectedServerVersion())
	}
	return err
}

// provisionQueue makes a queue's consumer. Of one that exists it changes only the lease, and only with setLease.
func (s *Store) provisionQueue(ctx context.Context, name string, setLease bool) error {
	// Deliveries are not limited, since not every one becomes an attempt. The record counts those.
	config := jetstream.ConsumerConfig{Durable: name, FilterSubject: queuePrefix + name + ".*", MaxDeliver: -1, MaxAckPending: -1}
	if consumer, err := s.consumer(ctx, name); err == nil {
		if config = consumer.CachedInfo().Config; !setLease || config.AckWait == s.layout.Lease {
			return nil
		}
	} else if !isAbsent(err) {
		return err
	}
	config.AckWait = s.layout.Lease
	_, err := retry(ctx, s.conn, func(ctx context.Context) (jetstream.Consumer, error) {
		return s.js.CreateOrUpdateConsumer(ctx, queueStream, config)
	})
	return err
}
