// Package findings collects the problems and warnings of a simulation's input, each with its place.
package findings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// most bounds each list, since a large workload tends to repeat one mistake.
const most = 50

// List holds what was found so far. The zero value is empty.
type List struct {
	problems, warnings []string
	moreProblems       bool
	moreWarnings       bool
}

// Refuse records a problem that stops the simulation.
func (l *List) Refuse(format string, args ...any) {
	l.problems, l.moreProblems = add(l.problems, l.moreProblems, fmt.Sprintf(format, args...))
}

// Warn records something that the simulation passes over.
func (l *List) Warn(format string, args ...any) {
	l.warnings, l.moreWarnings = add(l.warnings, l.moreWarnings, fmt.Sprintf(format, args...))
}

func add(list []string, more bool, text string) ([]string, bool) {
	if slices.Contains(list, text) {
		return list, more
	}
	if len(list) == most {
		return list, true
	}
	return append(list, text), more
}

// Warnings returns the warnings in the order found.
func (l *List) Warnings() []string { return withTail(l.warnings, l.moreWarnings) }

// Err returns the problems, one to a line, or nil.
func (l *List) Err() error {
	if len(l.problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(withTail(l.problems, l.moreProblems), "\n"))
}

func withTail(list []string, more bool) []string {
	if more {
		return append(slices.Clip(list), "and more")
	}
	return list
}
