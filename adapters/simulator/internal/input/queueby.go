package input

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A queueRule gives a queue to the jobs that name none. The zero value gives none.
type queueRule struct {
	namespace bool
	label     string
}

func parseQueueRule(text string) (queueRule, error) {
	if key, is := strings.CutPrefix(text, "label:"); is && strings.TrimSpace(key) != "" {
		return queueRule{label: strings.TrimSpace(key)}, nil
	}
	if text != "" && text != "namespace" {
		return queueRule{}, fmt.Errorf("--queue-by %.60q: write namespace, or label:KEY as in label:team", text)
	}
	return queueRule{namespace: text != ""}, nil
}

var (
	accents    = regexp.MustCompile(`\p{Mn}`)
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// queueFor returns the queue of a job that names none. Its label is asked for only if the rule needs it.
func (l *loader) queueFor(j *job, namespace string, label func(key string) string) string {
	value := namespace
	switch {
	case l.queueBy.label != "":
		value = label(l.queueBy.label)
	case !l.queueBy.namespace:
		return ""
	}
	if value == "" {
		l.unsorted = append(l.unsorted, j)
		return ""
	}
	// A label or a cell may hold what the name of a queue may not.
	name := strings.ToLower(value)
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		name = strings.Trim(notInNames.ReplaceAllString(accents.ReplaceAllString(strings.ToLower(norm.NFKD.String(value)), ""), "-"), "-")
	}
	if name == "" || len(name) > validation.LabelValueMaxLength {
		l.found.Refuse("%s:%d: %.70q cannot name a queue; write up to 63 letters from a to z, digits and dashes", j.file, j.line, value)
	}
	if first, taken := l.queueValues[name]; !taken {
		l.queueValues[name] = value
	} else if !strings.EqualFold(norm.NFKD.String(first), norm.NFKD.String(value)) {
		l.found.Warn("--queue-by puts %.70q and %.70q in one queue, %s", first, value, name)
	}
	return name
}

func (l *loader) checkQueueRule() {
	if len(l.unsorted) == 0 {
		return
	}
	what, first := "namespace", l.unsorted[0]
	if l.queueBy.label != "" {
		what = fmt.Sprintf("label or column %q", l.queueBy.label)
	}
	if len(l.unsorted) == len(l.jobs) {
		l.found.Refuse("%s:%d: --queue-by needs a %s, and no job has one", first.file, first.line, what)
	} else {
		l.found.Warn("jobs without a %s (%d, such as %s at %s:%d) get no queue from --queue-by", what, len(l.unsorted), first.Ref.Key, first.file, first.line)
	}
}
