//go:build cluster

package cluster

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Process is a program that runs in the background until it is stopped or the test ends.
// Its methods are for one goroutine at a time.
type Process struct {
	path    string
	args    []string
	env     []string
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// StartProcess starts a program with env added to its environment. The end of its output is shown
// if the test fails.
func StartProcess(t TB, path string, args []string, env ...string) *Process {
	t.Helper()
	p := &Process{path: path, args: args, env: env, logPath: filepath.Join(TempDir(t), "log")}
	p.Start(t)
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("--- end of the log of %s\n%s", filepath.Base(path), lastLines(p.Log(), 40))
		}
	})
	return p
}

// Start starts the program again after it has ended. The log goes on.
func (p *Process) Start(t TB) {
	t.Helper()
	if p.Running() {
		t.Fatalf("%s is running already", p.path)
	}
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(t, err, "open the log")
	defer log.Close()
	cmd := exec.Command(p.path, p.args...)
	cmd.Env = append(os.Environ(), p.env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start(), "start "+p.path)
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(exited)
	}()
}

// Running reports whether the program has not ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// PID returns the process id, which is valid under /proc.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, such as SIGSTOP. It does nothing once the program has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the program as a crash would, and waits until it is gone.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Stop sends SIGTERM and returns the exit status.
func (p *Process) Stop(t TB) int {
	t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait(t)
}

// Wait waits for the program to end and returns its exit status, or -1 if a signal ended it.
func (p *Process) Wait(t TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		t.Fatalf("%s still runs after %s", p.path, Patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Log returns all that the program has written to standard output and standard error.
func (p *Process) Log() string { return readLog(p.logPath) }

func readLog(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return string(content)
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

// FreeAddress returns a loopback host:port that no other call returns. The ports lie below those
// that the kernel hands out, so no connection can take one while its server restarts.
func FreeAddress() string {
	return net.JoinHostPort("127.0.0.1", freePort())
}
