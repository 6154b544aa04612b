package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
)

// saved holds the History Server's answers until all are there.
type saved struct {
	attempts     []*Attempt
	environments []*environment
	executors    []*executorList
}

// A place is where an answer starts.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

type environment struct {
	place
	settings map[string]string
	profiles map[int]map[string]Request
}

// An executorList does not say whose it is.
type executorList struct {
	place
	// follows is the environment before it in the same file, if any.
	follows *environment
	// byID has the driver too, whose time of arrival tells attempts apart.
	byID []identified
}

type identified struct {
	id string
	Executor
}

// An answer has the fields of an application, an environment and an executor.
type answer struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Attempts []struct {
		AttemptID        string `json:"attemptId"`
		StartTimeEpoch   int64  `json:"startTimeEpoch"`
		EndTimeEpoch     int64  `json:"endTimeEpoch"`
		LastUpdatedEpoch int64  `json:"lastUpdatedEpoch"`
		Completed        *bool  `json:"completed"`
		AppSparkVersion  string `json:"appSparkVersion"`
	} `json:"attempts"`

	SparkProperties  [][2]string `json:"sparkProperties"`
	ResourceProfiles []struct {
		ID                int                `json:"id"`
		ExecutorResources map[string]Request `json:"executorResources"`
	} `json:"resourceProfiles"`

	AddTime           string `json:"addTime"`
	RemoveTime        string `json:"removeTime"`
	TotalCores        int    `json:"totalCores"`
	ResourceProfileID int    `json:"resourceProfileId"`
}

var (
	savedMark = regexp.MustCompile(`"(?:attempts|sparkProperties|addTime|hostPort|javaVersion)"\s*:`)
	savedName = regexp.MustCompile(`^(?:applications|environment|allexecutors)$`)
)

// IsDownload reports whether a file has the name that a download from the History Server gets by default, and starts as JSON.
func IsDownload(name string, stream *bufio.Reader) bool {
	first, _ := stream.Peek(1)
	return savedName.MatchString(filepath.Base(name)) && bytes.ContainsAny(first, "[{")
}

// IsSaved reports whether a file holds answers of the History Server.
func IsSaved(file manifest.File) bool {
	text := bytes.TrimSpace(file.Text)
	return len(text) > 0 && (text[0] == '[' || text[0] == '{') && !bytes.Contains(text, []byte(`"apiVersion"`)) && savedMark.Match(text)
}

// Saved reads lists of applications, environments and lists of executors. One file may hold several.
func (r *Reader) Saved(file manifest.File) {
	decoder := json.NewDecoder(bytes.NewReader(file.Text))
	at, counted := place{file.Name, 1}, 0
	moveTo := func(offset int) {
		at.line, counted = at.line+bytes.Count(file.Text[counted:max(counted, offset)], []byte("\n")), max(counted, offset)
	}
	var last *environment
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch syntax, invalid := errors.AsType[*json.SyntaxError](err); {
		case errors.Is(err, io.EOF):
			return
		case invalid:
			moveTo(min(int(syntax.Offset), len(file.Text)))
			r.found.Refuse("%s: the History Server's answer is not valid JSON; save it again", at)
			return
		case err != nil:
			moveTo(len(bytes.TrimRight(file.Text, "\n")))
			r.found.Refuse("%s: the History Server's answer is cut short; save it again", at)
			return
		}
		start := int(decoder.InputOffset()) - len(value)
		moveTo(start)
		list := &executorList{place: at, follows: last}
		for offset, item := range itemsOf(value) {
			moveTo(start + offset)
			var a answer
			switch err = unmarshal(item, &a); {
			case err != nil:
			case a.Attempts != nil:
				err = r.saved.addApplication(at, a)
			case a.SparkProperties != nil:
				last = r.saved.addEnvironment(at, a)
			case a.AddTime != "":
				err = list.add(a)
			default:
				err = errors.New("this is no application, environment or executor")
			}
			if err != nil {
				r.found.Refuse("%s: %v; give the History Server's answer as it came", at, err)
				return
			}
		}
		if len(list.byID) > 0 {
			r.saved.executors = append(r.saved.executors, list)
		}
	}
}

// itemsOf yields the items of a valid array, or else the value itself, each with its offset.
func itemsOf(value []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if value[0] != '[' {
			yield(0, value)
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(value))
		_, err := decoder.Token()
		for err == nil && decoder.More() {
			var item json.RawMessage
			if err = decoder.Decode(&item); err == nil && !yield(int(decoder.InputOffset())-len(item), item) {
				return
			}
		}
	}
}

func (s *saved) addApplication(at place, a answer) error {
	for _, listed := range a.Attempts {
		attempt := &Attempt{
			File: at.file, Line: at.line, ID: a.ID, AttemptID: listed.AttemptID, Name: a.Name, SparkVersion: listed.AppSparkVersion,
			Start: fromMillis(listed.StartTimeEpoch), End: fromMillis(listed.EndTimeEpoch),
			Unfinished: !*cmp.Or(listed.Completed, new(listed.EndTimeEpoch > 0)),
		}
		if attempt.Unfinished {
			attempt.End = later(attempt.Start, fromMillis(listed.LastUpdatedEpoch))
		}
		if a.ID == "" || attempt.Start.IsZero() || attempt.End.Before(attempt.Start) {
			return fmt.Errorf("application %.80q needs an id, and a startTimeEpoch and a later endTimeEpoch in Unix milliseconds", a.ID)
		}
		s.attempts = append(s.attempts, attempt)
	}
	return nil
}

func (s *saved) addEnvironment(at place, a answer) *environment {
	e := &environment{at, map[string]string{}, map[int]map[string]Request{}}
	for _, pair := range a.SparkProperties {
		if isKept(pair[0]) {
			e.settings[pair[0]] = pair[1]
		}
	}
	for _, profile := range a.ResourceProfiles {
		e.profiles[profile.ID] = profile.ExecutorResources
	}
	s.environments = append(s.environments, e)
	return e
}

func (l *executorList) add(a answer) error {
	added, err := parseDate(a.AddTime)
	removed, removalErr := parseDate(a.RemoveTime)
	if err != nil || removalErr != nil {
		return errors.New("addTime and removeTime must be dates such as 2026-03-02T08:00:00.506GMT")
	}
	l.byID = append(l.byID, identified{a.ID, Executor{added, removed, a.TotalCores, a.ResourceProfileID}})
	return nil
}

func parseDate(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if rest, found := strings.CutSuffix(text, "GMT"); found {
		text = rest + "Z"
	}
	return time.Parse(time.RFC3339, text)
}
