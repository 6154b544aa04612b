package cli

import (
	"context"
	"errors"
	"io"
)

var errInterrupted = errors.New("interrupted")

// interruptible gives up a read when ctx ends. The program catches Ctrl-C, so
// nothing else would end a wait for standard input.
type interruptible struct {
	ctx    context.Context
	stream io.Reader
}

func (i interruptible) Read(into []byte) (int, error) {
	if i.ctx.Err() != nil {
		return 0, errInterrupted
	}
	// An abandoned read may still finish, so it gets a buffer of its own.
	buffer, done := make([]byte, min(len(into), 64<<10)), make(chan struct{})
	var count int
	var err error
	go func() {
		defer close(done)
		count, err = i.stream.Read(buffer)
	}()
	select {
	case <-done:
		return copy(into, buffer[:count]), err
	case <-i.ctx.Done():
		return 0, errInterrupted
	}
}
