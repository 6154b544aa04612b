package sizing

import (
	"strconv"
	"strings"
)

// Version is a Spark release line. The zero value stands for the newest.
type Version struct{ Major, Minor int }

// ParseVersion reads the start of text such as 4.1.2, 4.1.0-preview or v4_1_0.
// Declared versions are free text, so anything else gives the zero value and false.
func ParseVersion(text string) (Version, bool) {
	parts := strings.FieldsFunc(strings.TrimLeft(text, "vV"), func(r rune) bool { return r == '.' || r == '_' || r == '-' })
	if len(parts) < 2 {
		return Version{}, false
	}
	major, majorErr := strconv.Atoi(parts[0])
	minor, minorErr := strconv.Atoi(parts[1])
	if majorErr != nil || minorErr != nil || major == 0 {
		return Version{}, false
	}
	return Version{Major: major, Minor: minor}, true
}

// AtLeast reports whether v has what the given release line brought.
func (v Version) AtLeast(major, minor int) bool {
	return v == Version{} || v.Major > major || v.Major == major && v.Minor >= minor
}
