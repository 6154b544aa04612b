//go:build !linux

package kube

import "io"

func wakeFrom(io.Reader, int) error { return nil }
