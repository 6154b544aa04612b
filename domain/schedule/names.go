package schedule

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

const (
	// MaxNameLength leaves room in 63 characters for what RunName adds.
	MaxNameLength = maxRunName - len(nameSuffix)
	maxRunName    = 63
	nameSuffix    = "-20060102-150405"
)

// RunName names the run of a due time by its date.
func RunName(schedule string, due time.Time) string { return schedule + due.UTC().Format(nameSuffix) }

// RunName names the run of a due time. No two due times share a name.
func (p Policy) RunName(due time.Time) string {
	unit := p.NameUnit
	if unit == 0 {
		return RunName(p.Name, due)
	}
	if every, is := p.Times.(Every); is && every.Period < unit {
		unit = time.Second
	}
	suffix := fmt.Sprint("-", due.UnixNano()/int64(unit))
	if len(p.Name)+len(suffix) <= maxRunName {
		return p.Name + suffix
	}
	// The digest keeps apart the schedules whose names begin alike.
	digest := sha256.Sum256([]byte(p.Name))
	suffix = fmt.Sprintf("-%x%s", digest[:4], suffix)
	return strings.TrimRight(p.Name[:maxRunName-len(suffix)], ".-") + suffix
}
