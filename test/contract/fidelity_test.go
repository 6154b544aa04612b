//go:build cluster

package contract

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
)

func TestTheModelAgreesWithKueue(t *testing.T) {
	t.Parallel()
	requireAgreement(t, slices.Concat(stories, treeStories), nil)
}

func TestTheModelAgreesWithKueueOnFairSharing(t *testing.T) {
	restoreKueueAfter(t)
	for _, group := range fairStories {
		t.Run(fmt.Sprint(group.strategies), func(t *testing.T) {
			restartKueue(t, group.strategies)
			requireAgreement(t, group.stories, group.strategies)
		})
	}
}

// restartKueue sets how the one manager shares, so no top-level test that calls it may be parallel.
func restartKueue(t *testing.T, strategies []queues.Strategy) {
	var options kueuetest.Options
	for _, strategy := range strategies {
		options.FairSharing = append(options.FairSharing, string(strategy))
	}
	require.NoError(t, manager.Restart(context.Background(), options))
}

func restoreKueueAfter(t *testing.T) { t.Cleanup(func() { restartKueue(t, nil) }) }

func requireAgreement(t *testing.T, stories []story, strategies []queues.Strategy) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.setup.FairSharing = strategies
			score, difference := compare(t, s, time.Minute)
			require.Empty(t, difference)
			require.Positive(t, score.admissions)
			t.Logf("%+v", score)
		})
	}
}

// Random stories include races, which Kueue itself settles differently from run to run. So this measures
// and does not judge.
func TestAgreementOnRandomWorkloads(t *testing.T) {
	count, _ := strconv.ParseUint(os.Getenv("FIDELITY_WORKLOADS"), 10, 64)
	if count == 0 {
		t.Skip("set FIDELITY_WORKLOADS to the number of random workloads to measure")
	}
	t.Run("one cohort", func(t *testing.T) { measureAgreement(t, count, randomStory) })
	t.Run("a tree", func(t *testing.T) { measureAgreement(t, count, randomTreeStory) })
	t.Run("fair sharing", func(t *testing.T) {
		restoreKueueAfter(t)
		restartKueue(t, bothStrategies)
		measureAgreement(t, count, randomFairStory)
	})
}

func measureAgreement(t *testing.T, count uint64, draw func(seed uint64) story) {
	var mutex sync.Mutex
	var total score
	whole := 0
	t.Cleanup(func() { t.Logf("%d of %d workloads agree throughout; before any difference: %+v", whole, count, total) })
	for seed := range count {
		s := draw(seed)
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			score, difference := compare(t, s, 15*time.Second)
			mutex.Lock()
			defer mutex.Unlock()
			total.steps, total.admissions, total.preemptions = total.steps+score.steps, total.admissions+score.admissions, total.preemptions+score.preemptions
			if difference == "" {
				whole++
			} else {
				setup, _ := json.Marshal(s.setup)
				t.Logf("%s\n%s", setup, difference)
			}
		})
	}
}

// A score counts what both sides did alike.
type score struct{ steps, admissions, preemptions int }

// compare plays a story on the model and on Kueue, and after each step expects the same jobs to be admitted,
// with the same flavors and counts, and the same to be preempted. Victims yield one at a time.
func compare(t *testing.T, s story, patience time.Duration) (agreed score, difference string) {
	subject, world := fakeSubject(t, 0, s.setup)
	model, actual := newPlayer(t, subject), newPlayer(t, realSubject(t, s.setup))
	var log, before []string
	for steps := strings.Split(s.steps, ","); ; {
		step := ""
		if victim := firstIn(before, "preempted"); victim != "" {
			step = "~" + victim
		} else if len(steps) == 0 {
			t.Log("both:\n" + strings.Join(log, "\n"))
			return agreed, ""
		} else if step, steps = strings.TrimSpace(steps[0]), steps[1:]; step == "-" {
			step += firstIn(before, "admitted")
		}
		model.play(step)
		world.RunFor(time.Second)
		want := model.state()
		actual.play(step)
		log = append(log, fmt.Sprintf("%-18s %s", step, strings.Join(want, ", ")))
		if got := actual.settle(want, patience); !slices.Equal(got, want) {
			return agreed, fmt.Sprintf("the model:\n%s\nbut Kueue:\n%19s%s", strings.Join(log, "\n"), "", strings.Join(got, ", "))
		}
		agreed.steps++
		for _, line := range want {
			if !slices.Contains(before, line) {
				agreed.admissions += strings.Count(line, "admitted")
				agreed.preemptions += strings.Count(line, "preempted")
			}
		}
		before = want
	}
}

func firstIn(state []string, word string) string {
	for _, line := range state {
		if fields := strings.Fields(line); fields[1] == word {
			return fields[0]
		}
	}
	return ""
}

type player struct {
	*trial
	jobs []stored
}

func newPlayer(t *testing.T, subject Subject) *player {
	return &player{trial: &trial{Assertions: require.New(t), Subject: subject, t: t, kind: lifecycle.Application}}
}

func (p *player) play(step string) {
	words := append(strings.Fields(step[1:]), "")
	at := slices.IndexFunc(p.jobs, func(r stored) bool { return r.Key.Name == words[0] })
	switch {
	case step[0] == '+':
		cpus, err := strconv.ParseInt(words[2], 10, 32)
		p.NoError(err)
		spec := Spec{Name: words[0], Queue: words[1], Workers: int32(cpus - 1), Partial: words[3] == "partial"}
		if !spec.Partial {
			spec.PriorityClass = words[3]
		}
		p.jobs = append(p.jobs, p.requested(spec))
	case step[0] == '~':
		p.write(func() error { return p.Quota.Yield(p.t.Context(), p.jobs[at].Resource) })
	case at >= 0:
		p.write(func() error { return p.Quota.Release(p.t.Context(), p.jobs[at].Resource) })
		p.jobs = slices.Delete(p.jobs, at, at+1)
	}
}

func (p *player) state() []string {
	var lines []string
	for _, r := range p.jobs {
		line := r.Key.Name + " waits"
		if claim := p.claim(r, ports.Live); claim.OwesYield() {
			line = r.Key.Name + " " + strings.ToLower(claim.Eviction)
		} else if claim.Usable() {
			placement, _ := p.Quota.Placement(p.t.Context(), r.Resource, r.spec.Demand) // empty if it was just evicted
			driver, _ := placement.For(quota.Driver)
			executors, _ := placement.For(quota.Executor)
			line = fmt.Sprintf("%s admitted %s+%d*%s", r.Key.Name, driver.NodeSelector[PoolLabel], executors.Count, executors.NodeSelector[PoolLabel])
		}
		lines = append(lines, line)
	}
	return lines
}

// settle waits for the wanted state, and returns the state a second later. That second shows a decision that
// the model did not make. It also gives each step its own timestamp, which Kueue keeps in whole seconds.
func (p *player) settle(want []string, patience time.Duration) []string {
	for deadline := time.Now().Add(patience); !slices.Equal(p.state(), want) && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
	}
	time.Sleep(time.Second)
	return p.state()
}
