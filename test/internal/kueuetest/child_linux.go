package kueuetest

import "syscall"

// A test that times out runs no clean-up, so the kernel must end the manager.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
