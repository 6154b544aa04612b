// Package tuning fits the Go runtime to the operator, which does a little work many times a second.
// It affects the whole process, so it is not part of what other programs embed.
package tuning

// ballast is never touched, so it takes no memory itself. It counts as live, which lets as much more
// garbage gather between collections: a small heap is collected half as often, a large one as before.
var ballast []byte

const ballastBytes = 16 << 20

// Apply tunes the process. An error means only that it will use more CPU.
func Apply() error {
	if ballast == nil {
		ballast = make([]byte, ballastBytes)
	}
	return relaxTimers()
}
