package result

import "strings"

// Unit returns the unit in which people count a resource, a core, a GiB or a device: its suffix in a
// quantity, and its size in the amounts of a result.
func Unit(resource string) (suffix string, size int64) {
	switch {
	case resource == "cpu":
		return "", 1000
	case resource == "memory" || strings.HasSuffix(resource, "storage") || strings.HasPrefix(resource, "hugepages-"):
		return "Gi", 1 << 30
	}
	return "", 1
}
