package history

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/codec"
)

const (
	inProgress = ".inprogress"
	zipMagic   = "PK\x03\x04"
	headBytes  = 4 << 10
)

// logName matches the names that Spark gives a log under its cluster managers.
var logName = regexp.MustCompile(`^(?:app-\d{14}-\d+|application_\d+_\d+(?:_\d+)?|local-\d{13}|spark-[0-9a-f]{32})(?:\.[a-z0-9]+)?$|\.inprogress$`)

// Log reads a stream if it is an event log, or a zip file of some. A compressed stream must be one of these, unless
// it was only come across in a folder. Of any other stream, Log consumes nothing.
func (r *Reader) Log(ctx context.Context, name string, stream *bufio.Reader, comeAcross bool) (taken bool) {
	if magic, _ := stream.Peek(len(zipMagic)); string(magic) == zipMagic {
		return (!comeAcross || strings.EqualFold(filepath.Ext(name), ".zip")) && r.zip(ctx, name, stream, comeAcross)
	}
	return r.single(ctx, name, stream, comeAcross)
}

func (r *Reader) single(ctx context.Context, name string, stream *bufio.Reader, comeAcross bool) (taken bool) {
	log := r.newLog(strings.HasSuffix(name, inProgress))
	log.file = name
	content, compressed, err := decompressed(stream)
	if err == nil {
		defer content.Close()
		if compressed {
			stream = bufio.NewReaderSize(content, headBytes)
		}
	}
	head, headErr := stream.Peek(headBytes)
	text, _ := io.ReadAll(asText(bytes.NewReader(head)))
	ending := filepath.Ext(name)
	named := logName.MatchString(filepath.Base(name)) && (ending == "" || ending == inProgress || slices.Contains(codec.Endings, ending))
	switch {
	case !logMark.Match(text) && !named && (comeAcross || !compressed):
		return false
	case err != nil:
		log.finish(err)
	case compressed && headErr != nil && !errors.Is(headErr, io.EOF):
		// Peek has used the error up.
		log.finish(log.read(ctx, name, io.MultiReader(bytes.NewReader(head), failing{headErr})))
	default:
		log.finish(log.read(ctx, name, stream))
	}
	return true
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// zip reads the logs in an archive, such as the History Server gives.
func (r *Reader) zip(ctx context.Context, name string, stream io.Reader, comeAcross bool) (taken bool) {
	archive, remove, err := openZip(name, stream)
	defer remove()
	if err != nil {
		r.found.Refuse("%s: the zip file is cut short or cannot be read (%v); download it again", name, err)
		return true
	}
	defer archive.Close()
	var parts []Part
	logs := 0
	for _, entry := range archive.File {
		inner, open := name+"/"+entry.Name, entry.Open
		if entry.FileInfo().IsDir() || strings.HasPrefix(path.Base(entry.Name), ".") {
			continue
		}
		if IsPart(inner) {
			parts = append(parts, Part{inner, open})
			continue
		}
		content, err := open()
		if err != nil {
			r.found.Refuse("%s: %v", inner, err)
			continue
		}
		if r.single(ctx, inner, bufio.NewReaderSize(content, bufferBytes), true) {
			logs++
		}
		content.Close()
	}
	if r.Rolling(ctx, parts); logs+len(parts) == 0 && !comeAcross {
		r.found.Refuse("%s: the zip file holds no event log; unpack anything else, and save a spreadsheet as CSV", name)
	}
	return logs+len(parts) > 0 || !comeAcross
}

// openZip needs a file, since an archive is read from its end. A pipe is copied to one, which remove deletes.
func openZip(name string, stream io.Reader) (archive *zip.ReadCloser, remove func(), err error) {
	remove = func() {}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		spool, err := os.CreateTemp("", "firesteel-*.zip")
		if err != nil {
			return nil, remove, err
		}
		name, remove = spool.Name(), func() { os.Remove(spool.Name()) }
		_, err = io.Copy(spool, stream)
		if err := errors.Join(err, spool.Close()); err != nil {
			return nil, remove, fmt.Errorf("copy it to a temporary file: %w", err)
		}
	}
	archive, err = zip.OpenReader(name)
	return archive, remove, err
}
