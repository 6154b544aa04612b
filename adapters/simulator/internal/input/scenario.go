package input

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/jobcsv"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

const (
	scenarioKind    = "Simulation"
	scenarioVersion = "firesteel/v1"
)

var errClock = errors.New("could be a time of day or the time since the first dated arrival; add the date, or write it as 10h")

// scalar is a value that may be written with or without quotes.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, (*string)(s)) != nil {
		*s = scalar(text)
	}
	return nil
}

type scenarioSpec struct {
	Until           scalar   `json:"until"`
	DefaultDuration scalar   `json:"defaultDuration"`
	PodStartDelay   scalar   `json:"podStartDelay"`
	PodStopDelay    scalar   `json:"podStopDelay"`
	Jitter          *float64 `json:"jitter"`
	Jobs            []struct {
		Name      scalar     `json:"name"`
		Arrival   scalar     `json:"arrival"`
		Duration  scalar     `json:"duration"`
		Outcome   scalar     `json:"outcome"`
		Executors []stepSpec `json:"executors"`
	} `json:"jobs"`
	Actions []actionSpec `json:"actions"`
	Faults  []faultSpec  `json:"faults"`
}

// A scenario is the Simulation object, or the defaults if the input has none.
type scenario struct {
	*loader
	doc   manifest.Document
	spec  scenarioSpec
	start time.Time
}

// assemble puts the jobs and the scenario on one clock.
func (l *loader) assemble(docs []manifest.Document) *workload.Workload {
	s := scenario{loader: l}
	for i, doc := range docs {
		if i > 0 {
			l.found.Refuse("%s: is a second Simulation after that in %s; keep one", findings.At(doc, ""), s.doc.File)
			break
		}
		var object struct {
			Spec scenarioSpec `json:"spec"`
		}
		unknown, _ := l.found.Decode(doc, &object)
		for _, path := range unknown {
			l.found.Refuse("%s: is not a field of a Simulation; see docs/simulator.md", findings.At(doc, path))
		}
		l.found.OneOf(doc, "apiVersion", doc.APIVersion, scenarioVersion)
		s.doc, s.spec = doc, object.Spec
		s.required("kind", doc.Kind, scenarioKind)
	}
	l.endRuns()
	l.warnOfTemplateFiles()
	s.scriptJobs()
	for _, j := range l.jobs {
		if date := j.arrival.Date; !date.IsZero() && (s.start.IsZero() || date.Before(s.start)) {
			s.start = date
		}
	}
	load := &workload.Workload{
		Start: s.start, Until: s.offset("spec.until", s.spec.Until), Jitter: s.fraction("spec.jitter", s.spec.Jitter, 0.2),
		StartDelay: s.duration("spec.podStartDelay", s.spec.PodStartDelay, 10*time.Second),
		StopDelay:  s.duration("spec.podStopDelay", s.spec.PodStopDelay, 5*time.Second),
		Actions:    s.actions(), Faults: s.faults(),
	}
	late := 0
	for _, j := range l.jobs {
		if j.Arrival = s.sinceStart(j.arrival); j.Arrival > spelling.Longest {
			l.found.Refuse("%s:%d: the job arrives more than the limit of 366 days after the first, on %s", j.file, j.line, s.start.Format(time.DateOnly))
		}
		if j.arrival.Clock && !s.start.IsZero() {
			l.found.Refuse("%s:%d: the arrival %v", j.file, j.line, errClock)
		}
		if load.Until > 0 && j.Arrival > load.Until {
			late++
		}
		load.Jobs = append(load.Jobs, &j.Job)
	}
	if late > 0 {
		l.found.Warn("jobs that arrive after spec.until (%d) are left out", late)
	}
	slices.SortStableFunc(load.Jobs, func(a, b *workload.Job) int { return cmp.Compare(a.Arrival, b.Arrival) })
	return load
}

// scriptJobs gives manifests the arrivals, durations and outcomes that they cannot state themselves.
func (s *scenario) scriptJobs() {
	fallback := s.duration("spec.defaultDuration", s.spec.DefaultDuration, 10*time.Minute)
	for i, entry := range s.spec.Jobs {
		path := fmt.Sprintf("spec.jobs[%d].", i)
		j := s.find(findings.At(s.doc, path+"name"), string(entry.Name))
		if j == nil {
			continue
		}
		if entry.Arrival != "" {
			j.arrival = s.moment(path+"arrival", entry.Arrival)
		}
		failures, err := jobcsv.Outcomes(string(entry.Outcome))
		s.check(path+"outcome", entry.Outcome, err)
		if len(j.Runs) == 0 {
			j.Runs = runs(fallback, failures)
		} else if entry.Outcome != "" {
			last := j.Runs[len(j.Runs)-1]
			j.Runs = runs(last.Duration, failures)
			for r := range j.Runs {
				j.Runs[r].Steps = last.Steps
			}
		}
		if entry.Outcome != "" && j.Specless {
			j.Policy = allowing(*j.Policy, len(failures))
		} else if policy := j.Policy.Restart; len(failures) > 1 && (policy.When != restart.OnFailure && policy.When != restart.Always || policy.MaxAttempts < int64(len(failures)-1)) {
			s.found.Warn("%s: lists more attempts than the application's restartConfig allows", findings.At(s.doc, path+"outcome"))
		}
		for r := range j.Runs {
			j.Runs[r].Duration = s.duration(path+"duration", entry.Duration, j.Runs[r].Duration)
		}
		if len(entry.Executors) > 0 {
			s.scriptExecutors(j, path+"executors", entry.Executors)
		}
	}
	var guessed []*job
	for _, j := range s.jobs {
		if len(j.Runs) == 0 {
			j.Runs, guessed = runs(fallback, []bool{false}), append(guessed, j)
		}
	}
	if len(guessed) > 0 && s.spec.DefaultDuration == "" {
		s.found.Warn("applications with no known duration (%d, such as %s) succeed after 10m; a Simulation can set their durations", len(guessed), guessed[0].Ref.Key)
	}
}

func (s *scenario) check(path string, text scalar, err error) {
	if err != nil {
		s.found.Refuse("%s: %.60q %v", findings.At(s.doc, path), text, err)
	}
}

// yamlLocale says that a number in YAML has a decimal point.
var yamlLocale = spelling.Locale{Decimal: '.'}

func (s *scenario) duration(path string, text scalar, fallback time.Duration) time.Duration {
	if text == "" {
		return fallback
	}
	duration, err := yamlLocale.Duration(string(text), time.Second)
	s.check(path, text, err)
	return duration
}

func (s *scenario) moment(path string, text scalar) spelling.Moment {
	locale := yamlLocale
	locale.Learn(string(text))
	moment, err := locale.Moment(string(text), time.Second)
	s.check(path, text, err)
	return moment
}

func (s *scenario) sinceStart(m spelling.Moment) time.Duration {
	if m.Date.IsZero() {
		return m.Offset
	}
	return m.Date.Sub(s.start)
}

// offset reads a time since the start, which is zero if text is empty.
func (s *scenario) offset(path string, text scalar) time.Duration {
	if text == "" {
		return 0
	}
	m := s.moment(path, text)
	if m.Clock && !s.start.IsZero() {
		s.check(path, text, errClock)
	}
	if since := s.sinceStart(m); since >= 0 && since <= spelling.Longest {
		return since
	}
	s.found.Refuse("%s: %q must lie within 366 days after the first dated arrival; or write a time since the start, such as 10m", findings.At(s.doc, path), text)
	return 0
}

func (s *scenario) fraction(path string, value *float64, fallback float64) float64 {
	if value == nil {
		return fallback
	}
	if *value < 0 || *value > 1 {
		s.found.Refuse("%s: must be from 0 to 1", findings.At(s.doc, path))
	}
	return *value
}
