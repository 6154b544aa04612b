package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const defaultFile = "/opt/spark-operator/conf/spark-operator.properties"

// Flags are the command-line sources of settings.
type Flags struct {
	// File must exist. When empty, the default file is read if there is one.
	File string
	// Set holds KEY=VALUE pairs, which outrank the file.
	Set []string
	// MetricsAddress and ProbeAddress outrank the port settings; "0" is off.
	MetricsAddress, ProbeAddress string
}

// Defaults returns the settings that apply when nothing is set.
func Defaults() Settings {
	s, err := parse(nil)
	if err != nil {
		panic(err) // The defaults are constants, and a test parses them.
	}
	return s
}

// Load reads the settings. The error names every bad value; the warnings name unknown keys.
func Load(flags Flags) (settings Settings, warnings []string, err error) {
	file := cmp.Or(flags.File, defaultFile)
	values, err := ReadFile(file)
	if flags.File == "" && errors.Is(err, fs.ErrNotExist) {
		values, err = map[string]string{}, nil
	}
	if err != nil {
		return Settings{}, nil, err
	}
	for _, pair := range flags.Set {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return Settings{}, nil, fmt.Errorf("--set %s: use KEY=VALUE", pair)
		}
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	if values[keyLogLevel] == "" {
		values[keyLogLevel] = log4jLevel(filepath.Dir(file))
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, known := lookup(name); !known && !strings.HasPrefix(name, sinkPrefix) {
			warnings = append(warnings, unknownKey(name))
		}
	}
	settings, err = parse(values)
	return settings, warnings, errors.Join(err,
		bindAddress(&settings.Metrics.Address, "--metrics-bind-address", flags.MetricsAddress),
		bindAddress(&settings.Health.Address, "--health-probe-bind-address", flags.ProbeAddress))
}

// ReadFile reads a Java properties file in UTF-8, UTF-16 or Latin-1, and trims its values.
func ReadFile(name string) (map[string]string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("read settings from %s: %w", name, err)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("read settings from %s: it holds NUL bytes; save it as UTF-8 text", name)
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	if !utf8.Valid(data) {
		loader.Encoding = properties.ISO_8859_1
	}
	// The parser continues a line only across a bare line feed.
	parsed, err := loader.LoadBytes(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	if err != nil {
		return nil, fmt.Errorf("read settings from %s: %w", name, err)
	}
	values := map[string]string{}
	for k, v := range parsed.Map() {
		values[strings.TrimSpace(k)] = strings.TrimSpace(v)
	}
	return values, nil
}

// log4jLevel is empty unless the folder has a Log4j file with a plain root level.
func log4jLevel(folder string) string {
	values, _ := ReadFile(filepath.Join(folder, "log4j2.properties"))
	level := strings.ToLower(values["rootLogger.level"])
	if _, known := logLevels[level]; !known {
		return ""
	}
	return level
}

func parse(values map[string]string) (Settings, error) {
	s := Settings{values: values}
	var problems []error
	for _, k := range keys {
		problems = append(problems, k.store(&s, k.valueIn(values)))
	}
	if err := errors.Join(problems...); err != nil {
		return s, err
	}
	if s.DynamicConfig.Selector == "" {
		s.DynamicConfig.Selector = "app.kubernetes.io/name=" + s.Name + "," + overridesLabel
	}
	err := errors.Join(checkLease(s.LeaderElection), settleKubeflow(&s))
	return s, err
}

func (k key) store(s *Settings, value string) error {
	if k.parse == nil {
		return nil
	}
	if err := k.parse(s, value); err != nil {
		return fmt.Errorf("setting %s has the bad value %q: %w", k.name, value, err)
	}
	return nil
}

func checkLease(l LeaderElection) error {
	const jitter = 1.2 // client-go stretches the retry period by this much
	switch {
	case !l.Enabled:
		return nil
	// A leader that is cut off works on for one retry period and then the deadline.
	case l.LeaseDuration < l.RenewDeadline+l.RetryPeriod:
		return fmt.Errorf("setting %s (%v) must be at least %s (%v) plus %s (%v), or two leaders could overlap",
			keyLeaseDuration, l.LeaseDuration.Seconds(), keyRenewDeadline, l.RenewDeadline.Seconds(), keyRetryPeriod, l.RetryPeriod.Seconds())
	case l.RenewDeadline.Seconds() <= jitter*l.RetryPeriod.Seconds():
		return fmt.Errorf("setting %s (%v) must be greater than %v times %s (%v)",
			keyRenewDeadline, l.RenewDeadline.Seconds(), jitter, keyRetryPeriod, l.RetryPeriod.Seconds())
	}
	return nil
}

func bindAddress(address *string, flag, value string) (err error) {
	if value == "" {
		return nil
	}
	if *address, err = listenAddress(value); err != nil {
		return fmt.Errorf("%s %s: %w", flag, value, err)
	}
	return nil
}
