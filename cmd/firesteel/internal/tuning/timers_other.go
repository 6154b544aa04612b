//go:build !linux

package tuning

func relaxTimers() error { return nil }
