//go:build !linux

package kueuetest

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return nil }
