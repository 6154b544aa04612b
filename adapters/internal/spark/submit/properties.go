package submit

import (
	"encoding/hex"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
)

// KeyNamespace is the namespace of the driver and its executors.
const KeyNamespace = prefix + "namespace"

// PropertiesVolume is the driver's volume that holds its settings.
const PropertiesVolume = "spark-conf-volume-driver"

const (
	confFolder     = "/opt/spark/conf"
	propertiesFile = "spark.properties"
	confMapSuffix  = "-spark-drv-conf-map"
)

func (b *builder) mountProperties(properties *conf) {
	name, mode := b.in.Prefix+confMapSuffix, new(int32(0o644))
	items := []corev1.KeyToPath{{Key: KeyNamespace, Path: KeyNamespace, Mode: mode}, {Key: propertiesFile, Path: propertiesFile, Mode: mode}}
	if b.in.SparkSubmit {
		name, items = "spark-drv-"+hex.EncodeToString(b.in.Seed[8:])+"-conf-map", items[1:]
	}
	text := writeProperties(properties)
	if size := len(text) + len(b.in.Namespace); size > corev1.MaxSecretSize {
		b.report.Refuse(problem.At("spec", "sparkConf"), "", "takes "+strconv.Itoa(size)+" bytes, and a ConfigMap holds 1 MiB", "move large values into files")
	}
	b.addConfigMap(name, map[string]string{propertiesFile: text, KeyNamespace: b.in.Namespace})
	if b.in.Server != nil { // It keeps the image's folder of settings.
		b.pod.mount(corev1.VolumeMount{Name: PropertiesVolume, MountPath: serverFolder}, configMapSource(name, items...))
		return
	}
	b.pod.mount(corev1.VolumeMount{Name: PropertiesVolume, MountPath: confFolder}, configMapSource(name, items...))
	b.pod.setEnv("SPARK_CONF_DIR", confFolder)
}

const propertiesHeader = "#The settings of a Spark driver\n#Written by Firesteel\n"

// writeProperties writes a Java properties file in UTF-8, sorted by key.
func writeProperties(c *conf) string {
	size := len(propertiesHeader)
	for key, value := range c.values {
		size += len(key) + len(value) + 4
	}
	var file strings.Builder
	file.Grow(size)
	file.WriteString(propertiesHeader)
	for _, key := range c.keys {
		writeEscaped(&file, key, true)
		file.WriteByte('=')
		writeEscaped(&file, c.values[key], false)
		file.WriteByte('\n')
	}
	return file.String()
}

var escapes = [256]byte{'\\': '\\', '=': '=', ':': ':', '#': '#', '!': '!', '\t': 't', '\n': 'n', '\r': 'r', '\f': 'f'}

func writeEscaped(file *strings.Builder, text string, isKey bool) {
	start := 0
	for i := range len(text) {
		escape := escapes[text[i]]
		if text[i] == ' ' && (isKey || i == 0) {
			escape = ' '
		}
		if escape != 0 {
			file.WriteString(text[start:i])
			file.WriteByte('\\')
			file.WriteByte(escape)
			start = i + 1
		}
	}
	file.WriteString(text[start:])
}
