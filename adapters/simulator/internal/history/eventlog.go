package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/codec"
)

// An eventLog is being read, from one file or from the parts of a rolling log.
type eventLog struct {
	*Reader
	current *replay
	// inProgress excuses a last part that has no end, or stops in the middle of an event.
	inProgress, compacted bool
	// file and line are where reading has got to.
	file string
	line int
}

func (r *Reader) newLog(inProgress bool) *eventLog {
	return &eventLog{Reader: r, current: newReplay(), inProgress: inProgress}
}

// decompressed returns a stream's content, and whether it was compressed.
func decompressed(stream *bufio.Reader) (content io.ReadCloser, compressed bool, err error) {
	if content, err = codec.Open(stream); content == nil && err == nil {
		return io.NopCloser(stream), false, nil
	}
	return content, true, err
}

func asText(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

func (l *eventLog) read(ctx context.Context, name string, content io.Reader) error {
	lines := lines{text: bufio.NewReaderSize(asText(content), bufferBytes)}
	for l.file, l.line = name, 1; ; {
		line, millis, err := lines.next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if l.line = lines.number; err == nil && len(line) > 0 {
			err = l.apply(line)
		}
		if err != nil {
			return err
		}
		l.current.sawLife(fromMillis(millis))
	}
}

func (l *eventLog) apply(line []byte) error {
	name, e, err := decode(line)
	if err != nil || handlers[name] == nil {
		return err
	}
	// Logs may follow each other in one stream.
	if name == logStart && !l.current.Start.IsZero() {
		if !l.current.ended {
			return errors.New("a new log starts here, although the one before has no end")
		}
		l.keep()
	}
	if name == applicationStart {
		l.current.File, l.current.Line = l.file, l.line
	}
	return handlers[name](l.current, e)
}

func (l *eventLog) keep() {
	attempt := l.current.Attempt
	attempt.Unfinished, attempt.Compacted = !l.current.ended, l.compacted
	l.attempts, l.current = append(l.attempts, &attempt), newReplay()
}

// finish keeps the attempt, or reports the error with which reading has ended.
func (l *eventLog) finish(err error) {
	const unfinished = "copy it again, or give its name the ending .inprogress to replay as much as it holds"
	cut := errors.Is(err, errCut) || errors.Is(err, io.ErrUnexpectedEOF)
	place := fmt.Sprintf("%s:%d", l.file, max(l.line, 1))
	inPath, unreadable := errors.AsType[*fs.PathError](err)
	switch started := !l.current.Start.IsZero(); {
	case unreadable:
		l.found.Refuse("%s: %v", l.file, inPath.Err)
	case cut && !l.inProgress:
		l.found.Refuse("%s: %v; %s", place, errCut, unfinished)
	case err != nil && !cut:
		l.found.Refuse("%s: the event log cannot be read: %v; give the file as Spark wrote it, or leave it out", place, err)
	case !started && l.inProgress:
		l.found.Warn("%s: is passed over, as Spark has not yet written the application's start to it", l.file)
	case !started:
		l.found.Refuse("%s: the event log has no SparkListenerApplicationStart; give the whole log, and of a rolling one the whole folder", place)
	case !l.current.ended && !l.inProgress:
		l.found.Refuse("%s: the event log is cut short, as it has no SparkListenerApplicationEnd; %s", place, unfinished)
	default:
		l.keep()
	}
}
