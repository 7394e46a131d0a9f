package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// patience outlasts the election that follows the loss of a NATS node.
const patience = 30 * time.Second

// JetStream's error codes.
var (
	conflictCodes = []jetstream.ErrorCode{jetstream.JSErrCodeStreamWrongLastSequence, 10164}
	fullCodes     = []jetstream.ErrorCode{10002, 10023, 10047}
)

func hasCode(err error, codes []jetstream.ErrorCode) bool {
	var api *jetstream.APIError
	return errors.As(err, &api) && slices.Contains(codes, api.ErrorCode)
}

// isAnswer holds for the errors that another try would only repeat.
func isAnswer(err error) bool {
	return hasCode(err, conflictCodes) || hasCode(err, fullCodes) || slices.ContainsFunc([]error{
		jetstream.ErrMsgNotFound, jetstream.ErrStreamNotFound, jetstream.ErrConsumerNotFound,
		jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount, nats.ErrConnectionClosed, nats.ErrMaxPayload,
	}, func(answer error) bool { return errors.Is(err, answer) })
}

// retry repeats a request, which must be safe to repeat, until it is answered.
func retry[T comparable](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	start := time.Now()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		try, cancel := context.WithTimeout(ctx, 2*time.Second+time.Since(start)/4)
		result, err := request(try)
		cancel()
		if err == nil || isAnswer(err) || time.Since(start) > patience {
			return result, err
		}
		if Sleep(ctx, pause); ctx.Err() != nil {
			return result, ctx.Err()
		}
	}
}

// Sleep ends early if ctx does.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
