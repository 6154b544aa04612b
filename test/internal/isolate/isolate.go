//go:build cluster

// Package isolate moves a program into private user, network, process and mount namespaces.
//
// Inside, only loopback exists, so nothing leaves the machine, ports cannot clash with another
// run, and any user can bind 443. The program is process 1 there: however it ends, the kernel
// kills all that it started.
package isolate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	stageVariable = "FIRESTEEL_TEST_ISOLATION"
	entering      = "entering"
	entered       = "entered"
)

// Inside reports whether this process already runs in the private namespaces.
func Inside() bool { return os.Getenv(stageVariable) != "" }

// Enter returns only inside the namespaces. Outside, it runs the program again inside them, with a
// private temporary folder and with files as descriptors 3 and up, and exits with its status.
// Call it first: whatever comes before it runs twice.
func Enter(files ...*os.File) {
	switch os.Getenv(stageVariable) {
	case entered:
	case entering:
		if err := furnish(); err != nil {
			os.Exit(refuse(err))
		}
	default:
		os.Exit(supervise(files))
	}
}

func supervise(files []*os.File) int {
	// The parent-death signal follows the thread that started the child.
	runtime.LockOSThread()
	self, err := os.Executable()
	if err != nil {
		return refuse(err)
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	temp, err := os.MkdirTemp("", "firesteel-")
	if err != nil {
		return refuse(err)
	}
	defer os.RemoveAll(temp)

	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, files
	cmd.Env = append(os.Environ(), stageVariable+"="+entering, "TMPDIR="+temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	if err := cmd.Start(); err != nil {
		return refuse(err)
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received) // fails only when it has ended already
		}
	}()
	var exit *exec.ExitError
	if err := cmd.Wait(); err != nil && !errors.As(err, &exit) {
		return refuse(err)
	}
	if code := cmd.ProcessState.ExitCode(); code >= 0 {
		return code
	}
	return 1
}

func furnish() error {
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("bring loopback up: %w", err)
	}
	return os.Setenv(stageVariable, entered)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func refuse(err error) int {
	fmt.Fprintf(os.Stderr, "Cannot enter private namespaces: %v\nThe test cluster needs Linux with unprivileged user namespaces; see docs/testing.md.\n", err)
	return 1
}
