package history

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
)

const (
	bufferBytes = 64 << 10
	// maxEventBytes bounds the lines that are decoded. One that is skipped may have any length.
	maxEventBytes = 64 << 20
	// eventStart is how Spark starts every line. Any other line is decoded to learn its type.
	eventStart = `{"Event":"`
)

var (
	errCut      = errors.New("the event log is cut short in the middle of an event")
	errNotEvent = errors.New("the line is not one whole event in JSON")
	errTooLong  = fmt.Errorf("the event is larger than the limit of %d MiB", maxEventBytes>>20)

	logMark = regexp.MustCompile(`^\s*[\[{](?s:.*)"Event"\s*:\s*"(?:SparkListener|org\.apache\.spark\.)`)
)

// lines goes through a log without holding more than the events that matter.
type lines struct {
	text   *bufio.Reader
	number int
	kept   []byte
}

// next returns the next line if it may matter. Of any other it returns only the time, if it has one.
func (l *lines) next(ctx context.Context) (line []byte, millis int64, err error) {
	l.number++
	l.kept = l.kept[:0]
	skipped, last := false, byte(0)
	for first := true; ; first = false {
		chunk, err := l.text.ReadSlice('\n')
		if first {
			skipped, millis = skim(chunk)
		}
		if trimmed := bytes.TrimRight(chunk, " \t\r\n"); len(trimmed) > 0 {
			last = trimmed[len(trimmed)-1]
		}
		if !skipped {
			l.kept = append(l.kept, chunk...)
		}
		switch {
		case ctx.Err() != nil:
			return nil, 0, ctx.Err()
		case len(l.kept) > maxEventBytes:
			return nil, 0, errTooLong
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil && last == 0:
			return nil, 0, nil
		case err == nil && last != '}':
			return nil, 0, errNotEvent
		case err == nil, errors.Is(err, io.EOF) && last == '}' && (skipped || json.Valid(l.kept)):
			return l.kept, millis, nil
		case errors.Is(err, io.EOF) && last != 0, errors.Is(err, io.ErrUnexpectedEOF):
			return nil, 0, errCut
		default:
			return nil, 0, err
		}
	}
}

// skim reports whether the start of a line shows that it does not matter, and returns the time in it.
func skim(start []byte) (skipped bool, millis int64) {
	rest, usual := bytes.CutPrefix(start, []byte(eventStart))
	name, rest, named := bytes.Cut(rest, []byte(`"`))
	if !usual || !named || handlers[string(name)] != nil {
		return false, 0
	}
	if field := timeFields[string(name)]; field != nil {
		_, rest, _ = bytes.Cut(rest, field)
		millis, _ = strconv.ParseInt(string(rest[:max(0, bytes.IndexAny(rest, ",}"))]), 10, 64)
	}
	return true, millis
}

// timeFields show how long an application without an end has lived.
var timeFields = map[string][]byte{
	"SparkListenerJobStart":  []byte(`"Submission Time":`),
	"SparkListenerJobEnd":    []byte(`"Completion Time":`),
	"SparkListenerTaskStart": []byte(`"Launch Time":`),
	"SparkListenerTaskEnd":   []byte(`"Finish Time":`),
}
