// Package manifest reads the files behind every -f, as people save them.
//
// [Read] turns paths into text, and [File.Documents] turns text into objects.
// Values come out as kubectl would send them to the API server. Both go on
// after an error, so that a caller can report all problems at once.
package manifest

import "fmt"

// Input past these limits is refused before it can exhaust memory.
const (
	maxFileBytes = 256 << 20
	// A document is one object. In a long list, each item counts on its own.
	maxDocumentBytes  = 16 << 20
	maxDocumentValues = 1_000_000
	maxDepth          = 100
	// A SparkApplication or SparkCluster is parsed several times over. This leaves room
	// for the largest spec that the operator takes, with its metadata and status.
	maxResourceValues = 40_000
	// What a file's aliases may add to it, all documents together.
	maxAliasValues = 1_000_000
	maxAliasBytes  = 16 << 20
)

// Error is a problem with a file. Line counts from 1, and is 0 for the file as a whole.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}
