//go:build cluster

package processnode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// process is a running sandbox.
type process struct {
	cmd *exec.Cmd
	// first is process 1 of the sandbox, and leads its process group.
	first   *os.Process
	hasInit bool
	exited  chan struct{}
}

// start runs a command in the sandbox. A nil log discards its output.
func (s *sandbox) start(command []string, log *os.File) (*process, error) {
	info, infoWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer info.Close()
	cmd := exec.Command(s.bubblewrap, slices.Concat(s.flags, []string{"--info-fd", "3", "--"}, command)...)
	cmd.Env, cmd.ExtraFiles = []string{}, []*os.File{infoWriter}
	if log != nil {
		cmd.Stdout, cmd.Stderr = log, log
	}
	// Its own group keeps the terminal's Ctrl-C from it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(cmd.Start(), infoWriter.Close()); err != nil {
		return nil, err
	}

	var child struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(info).Decode(&child); err != nil {
		return nil, fmt.Errorf("bubblewrap made no sandbox, see the container's log: %w", errors.Join(err, cmd.Wait()))
	}
	p := &process{cmd: cmd, hasInit: s.hasInit, exited: make(chan struct{})}
	p.first, _ = os.FindProcess(child.PID) // never fails on Linux
	go func() {
		_ = cmd.Wait() // exitCode reports it
		// As in a container, nothing outlives the main process.
		_ = p.first.Kill()
		close(p.exited)
	}()
	return p, nil
}

// check runs a command beside the container, with the same files and environment.
func (s *sandbox) check(ctx context.Context, command []string) error {
	p, err := s.start(command, nil)
	if err != nil {
		return err
	}
	p.killAfter(ctx)
	if code := p.exitCode(); code != 0 {
		return fmt.Errorf("exit status %d", code)
	}
	return nil
}

// stop sends SIGTERM, then SIGKILL when the grace period or ctx ends.
func (p *process) stop(ctx context.Context, grace time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	if p.hasInit {
		// The group exists only once bubblewrap has set the sandbox up.
		persist(ctx, func() error {
			select {
			case <-p.exited:
				return nil
			default:
				return syscall.Kill(-p.first.Pid, syscall.SIGTERM)
			}
		})
	} else {
		_ = p.first.Signal(syscall.SIGTERM) // fails only when it has ended
	}
	p.killAfter(ctx)
}

func (p *process) killAfter(ctx context.Context) {
	select {
	case <-p.exited:
	case <-ctx.Done():
		_ = p.first.Kill() // fails only when it has ended
		<-p.exited
	}
}

// exitCode is 128 plus the signal's number for a command that a signal ended.
func (p *process) exitCode() int32 {
	if status := p.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int32(status.Signal())
	}
	return int32(p.cmd.ProcessState.ExitCode())
}
