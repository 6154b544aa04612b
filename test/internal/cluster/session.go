//go:build cluster

package cluster

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/firesteel-operator/firesteel/test/internal/isolate"
)

// TB is the part of testing.TB that the harness uses. Main and Run supply one outside a test.
// It also serves for testify's assertions.
type TB interface {
	Helper()
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	FailNow()
	Failed() bool
	Cleanup(func())
}

// Main is the body of a TestMain. It enters private namespaces, calls setup, runs the tests and
// cleans up what setup started.
func Main(m *testing.M, setup func(t TB)) {
	Run(func(t TB) {
		flag.Parse()
		if flag.Lookup("test.list").Value.String() == "" {
			setup(t)
		}
		if m.Run() != 0 {
			t.FailNow()
		}
	})
}

// Run is the body of a main function. It enters private namespaces, calls program, cleans up and
// exits, with status 1 if program failed.
func Run(program func(t TB)) {
	isolate.Enter()
	s := &session{}
	s.run(program)
	if s.Failed() {
		os.Exit(1)
	}
	os.Exit(0)
}

// Scoped calls part and cleans up what it started. If part fails, so does t, but it goes on.
func Scoped(t TB, part func(t TB)) {
	s := &session{}
	s.run(part)
	if s.Failed() {
		t.Errorf("That part failed.")
	}
}

func (s *session) run(program func(t TB)) {
	runToEnd(func() { program(s) })
	for _, cleanup := range slices.Backward(s.cleanups) {
		runToEnd(cleanup)
	}
}

// runToEnd gives f its own goroutine, which FailNow may end.
func runToEnd(f func()) {
	done := make(chan struct{})
	go func() {
		defer func() {
			// A panic must end the process before Run can exit with success.
			if cause := recover(); cause != nil {
				panic(cause)
			}
			close(done)
		}()
		f()
	}()
	<-done
}

type session struct {
	failed   atomic.Bool
	cleanups []func()
}

func (s *session) Helper()          {}
func (s *session) Failed() bool     { return s.failed.Load() }
func (s *session) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func (s *session) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (s *session) Errorf(format string, args ...any) {
	s.Logf(format, args...)
	s.failed.Store(true)
}

func (s *session) Fatalf(format string, args ...any) {
	s.Logf(format, args...)
	s.FailNow()
}

func (s *session) FailNow() {
	s.failed.Store(true)
	runtime.Goexit()
}

var errNotIsolated = errors.New("the cluster runs only in private namespaces: call cluster.Main from TestMain")

func must(t TB, err error, attempted string) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", attempted, err)
	}
}
