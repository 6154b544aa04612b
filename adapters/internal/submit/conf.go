package submit

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
)

const prefix = "spark.kubernetes."

// conf reads settings as SparkConf does. Spark has two ways: declared settings
// expand ${...} references (lookup), and all others are taken as written (raw).
type conf struct {
	values  map[string]string
	keys    []string // sorted
	origins map[string]problem.Path
	report  *problem.Report
	// trimmed drops blanks around values, as loading a properties file does.
	trimmed bool
}

func newConf(values map[string]string, origins map[string]problem.Path, report *problem.Report) *conf {
	keys := slices.AppendSeq(make([]string, 0, len(values)), maps.Keys(values))
	slices.Sort(keys)
	return &conf{values: values, keys: keys, origins: origins, report: report}
}

// oldNames are deprecated keys that Spark still honours.
var oldNames = map[string]string{
	"spark.driver.memoryOverhead":   "spark.yarn.driver.memoryOverhead",
	"spark.executor.memoryOverhead": "spark.yarn.executor.memoryOverhead",
	"spark.kerberos.keytab":         "spark.yarn.keytab",
	"spark.kerberos.principal":      "spark.yarn.principal",
}

// written returns the key under which the user gave a setting.
func (c *conf) written(key string) string {
	if old, renamed := oldNames[key]; renamed {
		_, hasNew := c.values[key]
		if _, hasOld := c.values[old]; hasOld && !hasNew {
			return old
		}
	}
	return key
}

func (c *conf) raw(key string) (string, bool) {
	value, ok := c.values[c.written(key)]
	if c.trimmed {
		value = strings.TrimFunc(value, func(r rune) bool { return r <= ' ' && r != '\r' && r != '\n' })
	}
	return value, ok
}

func (c *conf) has(key string) bool {
	_, ok := c.raw(key)
	return ok
}

// first returns the first of two keys if it is set, and else the second.
func (c *conf) first(key, fallback string) string {
	if c.has(key) {
		return key
	}
	return fallback
}

// below yields the settings that start with keyPrefix, without it, in order of key.
func (c *conf) below(keyPrefix string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		start, _ := slices.BinarySearch(c.keys, keyPrefix)
		for _, key := range c.keys[start:] {
			rest, ok := strings.CutPrefix(key, keyPrefix)
			if !ok {
				return
			}
			if value, _ := c.raw(key); !yield(rest, value) {
				return
			}
		}
	}
}

func (c *conf) lookup(key string) (string, bool) {
	value, ok := c.raw(key)
	if !strings.Contains(value, "${") {
		return value, ok
	}
	budget := maxExpansion
	expanded := c.expand(key, value, 0, &budget)
	if budget < 0 {
		c.refuse(key, "its ${...} references are circular or too large", "write the value out")
		return value, true
	}
	return expanded, true
}

const (
	maxExpansion      = 1 << 20
	maxExpansionDepth = 32
)

var reference = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)

// referableDefaults fill references to unset settings. Spark knows every default; we know those for sizing.
var referableDefaults = map[string]string{
	"spark.driver.cores": "1", "spark.driver.memory": "1g", "spark.executor.cores": "1", "spark.executor.memory": "1g",
}

// expand leaves ${env:X} and ${system:x} alone: Spark would take them from the
// submitting process, which here is the operator.
func (c *conf) expand(key, value string, depth int, budget *int) string {
	if *budget -= len(value) + 64; depth > maxExpansionDepth {
		*budget = -1
	}
	if *budget < 0 {
		return ""
	}
	return reference.ReplaceAllStringFunc(value, func(text string) string {
		name := text[len("${") : len(text)-len("}")]
		if strings.HasPrefix(name, "env:") || strings.HasPrefix(name, "system:") {
			c.warn(key, "${env:...} and ${system:...} are not expanded by the operator", "write the value out")
		}
		if target, ok := c.raw(name); ok && strings.HasPrefix(name, "spark.") {
			return c.expand(key, target, depth+1, budget)
		}
		return cmp.Or(referableDefaults[name], text)
	})
}

func (c *conf) at(key string) problem.Path {
	if origin, ok := c.origins[key]; ok {
		return origin
	}
	return problem.Conf(c.written(key))
}

func (c *conf) refuse(key, reason, fix string) {
	c.report.Refuse(c.at(key), c.values[c.written(key)], reason, fix)
}

func (c *conf) warn(key, reason, fix string) {
	c.report.Warn(c.at(key), c.values[c.written(key)], reason, fix)
}
