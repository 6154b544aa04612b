package kueuetest

import (
	"os/exec"
	"runtime"
)

// startChild starts process and closes exited when it ends.
func startChild(process *exec.Cmd, exited chan<- struct{}) error {
	process.SysProcAttr = dieWithParent()
	started := make(chan error)
	go func() {
		// The death signal follows the starting thread, which must therefore outlive the child.
		runtime.LockOSThread()
		defer close(exited)
		err := process.Start()
		started <- err
		if err == nil {
			_ = process.Wait() // The manager is always killed, so its status says nothing.
		}
	}()
	return <-started
}
