package sandbox

import (
	"context"
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
)

const (
	// maxMessage bounds one message of a module. circom's have at most 256 characters.
	maxMessage = 1024
	// maxErrorText bounds the messages of a failed assert, of which there is one for each template around it.
	maxErrorText = 16 << 10
	// MaxLog is the most that one run logs, in bytes.
	MaxLog = 16 << 20
)

const (
	hostModule        = "runtime"
	exceptionHandler  = "exceptionHandler"
	printErrorMessage = "printErrorMessage"
)

// hostFunctions are all that a module can import. None has a result, and none reaches anything but the state of its run.
var hostFunctions = map[string]struct {
	parameters []api.ValueType
	call       func(r *run, arguments []uint64) error
}{
	exceptionHandler:     {[]api.ValueType{api.ValueTypeI32}, (*run).exception},
	printErrorMessage:    {nil, (*run).appendError},
	"writeBufferMessage": {nil, (*run).logMessage},
	"showSharedRWMemory": {nil, (*run).logValue},
	"printDebug":         {[]api.ValueType{api.ValueTypeI32}, func(*run, []uint64) error { return nil }},
}

// runKey finds the run in a context.
type runKey struct{}

func instantiateHost(ctx context.Context, runtime wazero.Runtime) error {
	builder := runtime.NewHostModuleBuilder(hostModule)
	for name, function := range hostFunctions {
		builder.NewFunctionBuilder().WithGoFunction(api.GoFunc(func(ctx context.Context, arguments []uint64) {
			r := ctx.Value(runKey{}).(*run)
			err := ctx.Err()
			if err == nil {
				err = function.call(r, arguments)
			}
			if err != nil {
				// A panic is how a host function stops the module. wazero recovers from it.
				r.stopped = err
				panic(err)
			}
		}), function.parameters, nil).Export(name)
	}
	_, err := builder.Instantiate(ctx)
	return err
}

// exception ends the run, unless it is a poll, which only needs the look at the context that every host function has.
func (r *run) exception(arguments []uint64) error {
	code := int(api.DecodeI32(arguments[0]))
	if code == pollCode {
		return nil
	}
	if !r.module.printsMessages {
		if err := r.appendError(nil); err != nil {
			return err
		}
	}
	return &bytecode.Exception{Code: code, Message: r.errorText.String()}
}

func (r *run) appendError([]uint64) error {
	if r.errorText.Len() >= maxErrorText {
		return nil
	}
	message, err := r.message()
	if message != "" {
		r.errorText.WriteString(message + "\n")
	}
	return err
}

// message takes the text in the module's buffer, less any characters that would control a terminal.
func (r *run) message() (string, error) {
	if r.inMessage {
		return "", errors.New("the .wasm prints a message while it spells one")
	}
	r.inMessage = true
	defer func() { r.inMessage = false }()
	var text []byte
	for len(text) < maxMessage {
		c, err := r.call(r.getMessageChar)
		if err != nil {
			return "", err
		}
		if c == 0 {
			break
		}
		text = append(text, byte(c))
	}
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, string(text)), nil
}

// logMessage takes a string of a log statement, or the line break that ends one.
func (r *run) logMessage([]uint64) error {
	if r.log == nil {
		return nil
	}
	message, err := r.message()
	if err != nil {
		return err
	}
	if message == "\n" {
		return r.endLine()
	}
	return r.appendToLine(message)
}

// logValue takes a number of a log statement.
func (r *run) logValue([]uint64) error {
	if r.log == nil {
		return nil
	}
	shared, err := r.sharedMemory()
	if err != nil {
		return err
	}
	bigEndian := slices.Clone(shared)
	slices.Reverse(bigEndian)
	if err := r.appendToLine(new(big.Int).SetBytes(bigEndian).String()); err != nil || r.module.printsMessages {
		return err
	}
	return r.endLine()
}

func (r *run) appendToLine(piece string) error {
	if r.line.Len() > 0 {
		r.line.WriteByte(' ')
	}
	r.line.WriteString(piece)
	if r.logged+r.line.Len() >= MaxLog {
		return r.endLine()
	}
	return nil
}

func (r *run) endLine() error {
	log, line := r.log, r.line.String()+"\n"
	r.line.Reset()
	if log == nil {
		return nil
	}
	if r.logged += len(line); r.logged > MaxLog {
		r.log, line = nil, "The rest of the log is left out, since it is too long.\n"
	}
	_, err := io.WriteString(log, line)
	return err
}
