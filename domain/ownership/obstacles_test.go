package ownership_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/ownership"
)

func TestARestoredObjectIsAdoptedOnlyByTheDriverOfItsRun(t *testing.T) {
	for name, c := range map[string]struct {
		driver string
		object ownership.Object
		want   ownership.Verdict
	}{
		"its run":                    {"d", ownership.Object{Resource: "pi", AppID: "this", Attempt: new(int64(0))}, ownership.Adopt},
		"its run, with no attempt":   {"d", ownership.Object{Resource: "pi", AppID: "this"}, ownership.Adopt},
		"another run of the attempt": {"d", ownership.Object{Resource: "pi", AppID: "that", Attempt: new(int64(0))}, ownership.Replace},
		"before there is a driver":   {"", ownership.Object{Resource: "pi", AppID: "this"}, ownership.Replace},
		"of every run":               {"d", ownership.Object{Resource: "pi", Attempt: new(int64(2))}, ownership.Replace},
		"of no run":                  {"d", ownership.Object{Resource: "pi"}, ownership.GiveUp},
		"of another application":     {"d", ownership.Object{Resource: "etl", AppID: "this"}, ownership.GiveUp},
		"a pod":                      {"", ownership.Object{Resource: "pi", AppID: "this", Pod: true}, ownership.GiveUp},
	} {
		launch := ownership.Launch{Application: ownership.Application{Name: "pi", UID: "app"}, Driver: c.driver, AppID: "this"}
		assert.Equal(t, c.want, launch.Judge(c.object), name)
		assert.Equal(t, c.want != ownership.GiveUp, launch.Owns(c.object), name)
	}
}
