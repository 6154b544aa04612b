package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"
)

// maxExecutors bounds the memory that one application's record takes.
const maxExecutors = 1_000_000

// An event has the fields of all the types that matter.
type event struct {
	Timestamp    int64             `json:"Timestamp"`
	SparkVersion string            `json:"Spark Version"`
	Name         string            `json:"App Name"`
	ID           string            `json:"App ID"`
	AttemptID    string            `json:"App Attempt ID"`
	ExitCode     int               `json:"ExitCode"`
	Settings     map[string]string `json:"Spark Properties"`
	ExecutorID   string            `json:"Executor ID"`
	Executor     struct {
		Cores   int `json:"Total Cores"`
		Profile int `json:"Resource Profile Id"`
	} `json:"Executor Info"`
	Profile  int                `json:"Resource Profile Id"`
	Requests map[string]Request `json:"Executor Resource Requests"`
}

// A replay builds one attempt from its events.
type replay struct {
	Attempt
	// alive holds the index of each executor that has not been removed.
	alive map[string]int
	ended bool
}

func newReplay() *replay {
	return &replay{Attempt: Attempt{Profiles: map[int]map[string]Request{}, Executors: []Executor{}}, alive: map[string]int{}}
}

const (
	logStart         = "SparkListenerLogStart"
	applicationStart = "SparkListenerApplicationStart"
)

var handlers = map[string]func(*replay, event) error{
	logStart:                            func(r *replay, e event) error { r.SparkVersion = e.SparkVersion; return nil },
	"SparkListenerResourceProfileAdded": func(r *replay, e event) error { r.Profiles[e.Profile] = e.Requests; return nil },
	"SparkListenerEnvironmentUpdate":    (*replay).configure,
	applicationStart:                    timed((*replay).start),
	"SparkListenerApplicationEnd":       timed((*replay).end),
	"SparkListenerExecutorAdded":        timed((*replay).addExecutor),
	"SparkListenerExecutorRemoved":      timed((*replay).removeExecutor),
}

// decode returns a line's type, and its fields if the type matters. Its errors quote nothing.
func decode(line []byte) (name string, e event, err error) {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	var header struct{ Event string }
	if json.Unmarshal(line, &header) != nil || header.Event == "" {
		return "", e, errNotEvent
	}
	if handlers[header.Event] != nil {
		err = unmarshal(line, &e)
	}
	return header.Event, e, err
}

// unmarshal decodes valid JSON. The library's own error could quote a value.
func unmarshal[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into)
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("the field %q has another type than Spark writes", wrong.Field)
	}
	return err
}

func timed(handle func(*replay, event, time.Time) error) func(*replay, event) error {
	return func(r *replay, e event) error {
		at := fromMillis(e.Timestamp)
		if at.IsZero() {
			return errors.New("the Timestamp is no Unix time in milliseconds")
		}
		r.sawLife(at)
		return handle(r, e, at)
	}
}

func (r *replay) sawLife(at time.Time) {
	if !r.ended {
		r.End = later(r.End, at)
	}
}

// configure keeps the latest settings, since Spark logs them again when a job adds a file.
func (r *replay) configure(e event) error {
	r.Settings = map[string]string{}
	maps.Copy(r.Settings, e.Settings)
	maps.DeleteFunc(r.Settings, func(key, _ string) bool { return !isKept(key) })
	return nil
}

func (r *replay) start(e event, at time.Time) error {
	if !r.Start.IsZero() {
		return errors.New("the application starts a second time, as if two logs were mixed")
	}
	r.ID, r.AttemptID, r.Name, r.Start = e.ID, e.AttemptID, e.Name, at
	return nil
}

func (r *replay) end(e event, at time.Time) error {
	if at.Before(r.Start) {
		return errors.New("the application ends before it starts")
	}
	r.End, r.ended, r.Failed = at, true, e.ExitCode != 0
	return nil
}

func (r *replay) addExecutor(e event, at time.Time) error {
	if len(r.Executors) == maxExecutors {
		return fmt.Errorf("the application has more than the limit of %d executors", maxExecutors)
	}
	if _, known := r.alive[e.ExecutorID]; !known && e.ExecutorID != driverID {
		r.alive[e.ExecutorID] = len(r.Executors)
		r.Executors = append(r.Executors, Executor{Added: at, Cores: e.Executor.Cores, Profile: e.Executor.Profile})
	}
	return nil
}

// removeExecutor passes over one that never came up.
func (r *replay) removeExecutor(e event, at time.Time) error {
	if index, known := r.alive[e.ExecutorID]; known {
		r.Executors[index].Removed = at
		delete(r.alive, e.ExecutorID)
	}
	return nil
}

// driverID is the executor ID under which Spark lists the driver.
const driverID = "driver"
