package submit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// This file is about settings that the running driver reads, and its builder does not.

// Settings of the plugin that grows executors in place.
const (
	KeyPlugins        = "spark.plugins"
	KeyResizeInterval = prefix + "executor.resizeInterval"

	resizePlugin = "org.apache.spark.scheduler.cluster.k8s.ExecutorResizePlugin"
)

// leastHeapMiB is what Spark's memory manager demands when a context starts: half as much again as it reserves.
const leastHeapMiB = 450

const (
	keyTesting  = "spark.testing"
	keyReserved = keyTesting + ".reservedMemory"
)

// checkHeaps refuses a heap with which no context starts. The driver checks the executors' under any master.
func (b *builder) checkHeaps() {
	c, least := b.conf, leastHeapMiB*sizing.MiB
	if reserved, err := strconv.ParseInt(trim(c.text(keyReserved, "")), 10, 62); err == nil {
		least = reserved + reserved/2
	} else if c.has(keyTesting) {
		least = 0
	}
	for _, r := range []role{driver, executor} {
		key := r.coreKey("memory")
		heap, err := c.version.ParseSize(c.text(key, ""), sizing.MiB)
		if err != nil || heap >= least || r == driver && c.has(keyTesting+".memory") {
			continue
		}
		needed := strconv.FormatInt((least+sizing.MiB-1)/sizing.MiB, 10) + "m"
		reason := "Spark does not start a context with less than " + needed
		if b.mayLowerLeastHeap() {
			c.warn(key, reason, "raise it")
		} else {
			c.refuse(key, reason, "raise it, or set "+keyReserved+` to "0" if the program starts none`)
		}
	}
}

// mayLowerLeastHeap reports whether the driver has a command of its own, or may get Spark's test settings as JVM options.
func (b *builder) mayLowerLeastHeap() bool {
	sets := func(value string) bool { return strings.Contains(value, "-D"+keyTesting) }
	return len(b.pod.main.Command) > 0 && b.in.Server == nil || slices.ContainsFunc(b.conf.keys, func(key string) bool { return sets(b.conf.values[key]) }) ||
		slices.ContainsFunc(b.pod.main.Env, func(variable corev1.EnvVar) bool { return sets(variable.Value) })
}

var jvmSize = regexp.MustCompile(`^[0-9]+[kmgtKMGT]$`)

// spellHeaps writes a heap anew where the driver would read it otherwise than its builder did, and exit.
func (b *builder) spellHeaps(properties map[string]string) {
	respell := func(key string, bytes int64) { properties[key] = strconv.FormatInt(bytes/sizing.MiB, 10) + "m" }

	// The launcher gives this one to -Xmx as it is written.
	key := driver.coreKey("memory")
	if bytes, err := sizing.ParseSize(b.conf.text(key, ""), sizing.MiB); err == nil && !jvmSize.MatchString(trim(properties[key])) {
		respell(key, bytes)
	}
	// SparkContext expands no reference in this one, and takes a bare number for bytes.
	key = executor.coreKey("memory")
	if bytes, err := b.conf.version.ParseSize(b.conf.text(key, ""), sizing.MiB); err == nil {
		if asRead, err := b.conf.version.ParseSize(properties[key], 1); err != nil || asRead != bytes && asRead < leastHeapMiB*sizing.MiB {
			respell(key, bytes)
		}
	}
}

// checkContext refuses what would stop a SparkContext under any master.
func (c *conf) checkContext() {
	c.boolean("spark.authenticate")
	c.boolean(KeyDecommission)
	cpus := c.taskCPUs()
	if cores := c.text(executor.coreKey("cores"), "1"); c.executorsArePods() {
		if count, err := strconv.Atoi(trim(cores)); err == nil && count > 0 && cpus > float64(count) {
			c.refuse(keyTaskCPUs, "more than the "+strconv.Itoa(count)+" of an executor, so no task could run", "lower it, or raise "+executor.coreKey("cores"))
		}
	}
}

const (
	keyTaskCPUs   = "spark.task.cpus"
	leastTaskCPUs = 1e-9
)

func (c *conf) taskCPUs() float64 {
	text := trim(c.text(keyTaskCPUs, "1"))
	cpus, err := strconv.ParseFloat(text, 64)
	_, notWhole := strconv.ParseInt(text, 10, 32)
	switch {
	case err != nil || !javaDecimal.MatchString(text) || cpus < leastTaskCPUs:
		c.refuse(keyTaskCPUs, "not a number above 0", "write it like 1")
	case notWhole != nil && !c.version.Has(sizing.FractionalTasks):
		c.refuse(keyTaskCPUs, "must be a whole number"+before(sizing.FractionalTasks), "write it like 1")
	default:
		return cpus
	}
	return 1
}

// growsExecutors returns the setting, if any, by which the driver raises its executors' requests while they run.
func (c *conf) growsExecutors() string {
	if !c.version.Has(sizing.Resizing) {
		return ""
	}
	for _, key := range []string{KeyPlugins, KeyPlugins + ".defaultList"} {
		if strings.Contains(c.text(key, ""), resizePlugin) && slices.Contains(c.list(key), resizePlugin) && c.seconds(KeyResizeInterval, 60) > 0 {
			return key
		}
	}
	return ""
}
