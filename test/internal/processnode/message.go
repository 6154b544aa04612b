//go:build cluster

package processnode

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A kubelet's bounds on a termination message.
const (
	maxMessageBytes = 4096
	maxLogLines     = 80
	maxLogBytes     = 2048
)

const messageFile = "termination-log"

// terminationMessage returns what the container wrote to its terminationMessagePath, or else the
// end of its log if it failed and asks for that.
func (c *container) terminationMessage(restarts, code int32) string {
	folder := c.runFolder(restarts)
	message, _ := os.ReadFile(filepath.Join(folder, messageFile)) // an unreadable file is no message
	if len(message) > 0 || code == 0 || c.spec.TerminationMessagePolicy != corev1.TerminationMessageFallbackToLogsOnError {
		return string(last(message, maxMessageBytes))
	}
	log, _ := os.ReadFile(filepath.Join(folder, "log")) // nor is an unreadable log
	lines := last(slices.Collect(bytes.Lines(log)), maxLogLines)
	return string(last(bytes.Join(lines, nil), maxLogBytes))
}

func last[T any](all []T, count int) []T { return all[max(0, len(all)-count):] }
