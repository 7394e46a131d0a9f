package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// retryPeriod is how long a request is repeated. It outlasts the election that follows the loss of a NATS node.
	retryPeriod = 30 * time.Second
	// replyTimeout is how long NATS gets to answer a request. It needs milliseconds, unless the request was lost.
	replyTimeout = 2 * time.Second
	// pongMargin is how long an answer may trail a ping that was sent after its request: the time to store a chunk.
	pongMargin = 500 * time.Millisecond
	// The pause between two tries doubles from firstRetryPause, which a client does not notice, to
	// maxRetryPause, which is short beside an election.
	firstRetryPause, maxRetryPause = 10 * time.Millisecond, 500 * time.Millisecond
)

// JetStream's error codes that its client does not name.
const (
	codeAccountFull      jetstream.ErrorCode = 10002
	codeClusterFull      jetstream.ErrorCode = 10023
	codeMaxConsumers     jetstream.ErrorCode = 10026
	codeMaxStreams       jetstream.ErrorCode = 10027
	codeServerFull       jetstream.ErrorCode = 10047
	codeMessageTooLarge  jetstream.ErrorCode = 10054
	codeStoreFailed      jetstream.ErrorCode = 10077
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	codeWrongSequence    jetstream.ErrorCode = 10164
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	var api *jetstream.APIError
	return errors.As(err, &api) && slices.Contains(codes, api.ErrorCode)
}

// isConflict reports whether a conditional write found that another write had come first.
func isConflict(err error) bool {
	return hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, codeWrongSequence)
}

// isFull reports whether NATS has reached a limit on storage.
func isFull(err error) bool {
	return hasCode(err, codeAccountFull, codeClusterFull, codeServerFull, codeStoreFailed)
}

// isAbsent reports whether NATS lacks a stream or a consumer.
func isAbsent(err error) bool {
	return errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound)
}

// isPermanent reports whether another try would only repeat the error.
func isPermanent(err error) bool {
	return isConflict(err) || isFull(err) || isAbsent(err) ||
		hasCode(err, codeMaxConsumers, codeMaxStreams, codeMessageTooLarge, codeMaxBytesRequired) ||
		slices.ContainsFunc([]error{
			jetstream.ErrMsgNotFound, jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount,
			jetstream.ErrStreamNameAlreadyInUse, nats.ErrConnectionClosed, nats.ErrMaxPayload,
		}, func(permanent error) bool { return errors.Is(err, permanent) })
}

// retry repeats a request, which must be safe to repeat, until it is answered.
func retry[T comparable](ctx context.Context, conn *nats.Conn, request func(context.Context) (T, error)) (T, error) {
	start := time.Now()
	for pause := firstRetryPause; ; pause = min(2*pause, maxRetryPause) {
		// Later tries get longer, in case NATS is merely overloaded.
		try, cancel := untilLost(ctx, conn, replyTimeout+time.Since(start)/4)
		result, err := request(try)
		if errors.Is(err, context.Canceled) && ctx.Err() == nil {
			err = nats.ErrTimeout
		}
		cancel()
		if err == nil || isPermanent(err) || time.Since(start) > retryPeriod {
			return result, err
		}
		if Sleep(ctx, pause); ctx.Err() != nil {
			return result, ctx.Err()
		}
	}
}

// untilLost returns a context for one request, which ends once the request must have been lost.
//
// Time alone does not show that. On a slow link the request or its answer may still be on its way, and
// a second copy would slow the link further. So after the timeout a ping follows the request down the
// same connection, and the request counts as lost only if the pong comes back without its answer.
func untilLost(ctx context.Context, conn *nats.Conn, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, retryPeriod)
	timer := time.AfterFunc(timeout, func() {
		if conn.IsConnected() && conn.FlushWithContext(ctx) == nil {
			Sleep(ctx, pongMargin)
		}
		cancel()
	})
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}

// Sleep ends early if ctx does.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
