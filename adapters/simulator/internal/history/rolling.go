package history

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Part is a file of a rolling log: numbered events, or the marker that says whether the application has ended.
type Part struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// Spark leaves no dot in the ID that these names hold.
var (
	eventsName = regexp.MustCompile(`^events_(\d{1,9})_([^.]+)(?:\.(?:zstd|lz4|lzf|snappy))?(\.compact)?(?:\.gz)?(?:\.inprogress)?$`)
	markerName = regexp.MustCompile(`^appstatus_([^.]+)(?:\.inprogress)?$`)
)

// IsPart reports whether a file's name is that of a part.
func IsPart(name string) bool {
	return eventsName.MatchString(filepath.Base(name)) || markerName.MatchString(filepath.Base(name))
}

type numberedPart struct {
	Part
	number int
	// compact says that it stands for all the parts up to its number.
	compact bool
}

type rollingLog struct {
	marker     string
	parts      []numberedPart
	inProgress bool
}

// Rolling reads the logs that the parts make up.
func (r *Reader) Rolling(ctx context.Context, parts []Part) {
	logs := map[string]*rollingLog{}
	logOf := func(part Part, id string) *rollingLog {
		key := filepath.Join(filepath.Dir(part.Name), id)
		logs[key] = cmp.Or(logs[key], &rollingLog{})
		logs[key].inProgress = logs[key].inProgress || strings.HasSuffix(part.Name, inProgress)
		return logs[key]
	}
	for _, part := range parts {
		if m := eventsName.FindStringSubmatch(filepath.Base(part.Name)); m != nil {
			number, _ := strconv.Atoi(m[1])
			log := logOf(part, m[2])
			log.parts = append(log.parts, numberedPart{part, number, m[3] != ""})
		} else {
			logOf(part, markerName.FindStringSubmatch(filepath.Base(part.Name))[1]).marker = part.Name
		}
	}
	for _, key := range slices.Sorted(maps.Keys(logs)) {
		r.rolling(ctx, logs[key])
	}
}

func (r *Reader) rolling(ctx context.Context, rolling *rollingLog) {
	log, parts := r.newLog(rolling.inProgress), rolling.parts
	slices.SortStableFunc(parts, func(a, b numberedPart) int { return cmp.Compare(a.number, b.number) })
	expected := 1
	for _, part := range slices.Backward(parts) {
		if part.compact {
			rest := slices.DeleteFunc(slices.Clone(parts), func(other numberedPart) bool { return other.number <= part.number })
			parts, expected, log.compacted = append([]numberedPart{part}, rest...), part.number, true
			break
		}
	}
	for i, part := range parts {
		switch {
		case part.number > expected+i:
			r.found.Refuse("%s: part %d of the rolling log is missing before it; give the whole folder", part.Name, expected+i)
			return
		case part.number < expected+i && i > 0:
			r.found.Refuse("%s: is the same part of the rolling log as %s; keep one", part.Name, parts[i-1].Name)
			return
		}
	}
	log.file = rolling.marker
	var err error
	for i, part := range parts {
		if err = log.readPart(ctx, part.Part); err != nil {
			log.inProgress = log.inProgress && i == len(parts)-1
			break
		}
	}
	log.finish(err)
}

func (l *eventLog) readPart(ctx context.Context, part Part) error {
	l.file, l.line = part.Name, 1
	file, err := part.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	content, _, err := decompressed(bufio.NewReaderSize(file, bufferBytes))
	if err != nil {
		return err
	}
	return errors.Join(l.read(ctx, part.Name, content), content.Close())
}
