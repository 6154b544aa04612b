package commands

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATypeIsCalledAsKubectlCallsIt(t *testing.T) {
	both := []string{"sparkapp", "sparkapp.sparkoperator.k8s.io"}
	for word, want := range map[string][]string{
		"sparkapp": both, "sparkapps": both, "SparkApplication": both,
		"sparkapplications.spark.apache.org":             both[:1],
		"sparkapplications.v1beta2.sparkoperator.k8s.io": both[1:],
		"ScheduledSparkApplication":                      {"scheduledsparkapp"},
		"sparkapplications.example.com":                  nil,
	} {
		var got []string
		for _, called := range Called(word) {
			got = append(got, called.Word())
		}
		assert.Equal(t, want, got, word)
	}
}
