package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// find returns the job called NAME or NAMESPACE/NAME, or records at where why it cannot.
func (l *loader) find(where, name string) *job {
	var matches []*job
	look := func(namespace, name string) {
		for _, ref := range []memory.Ref{memory.Application(namespace, name), memory.Cluster(namespace, name)} {
			if j := l.byRef[ref]; j != nil {
				matches = append(matches, j)
			}
		}
	}
	if namespace, rest, qualified := strings.Cut(name, "/"); qualified {
		look(namespace, rest)
	}
	for _, namespace := range l.namespaces {
		look(namespace, name)
	}
	switch len(matches) {
	case 0:
		l.found.Refuse("%s: no job is called %q", where, name)
	case 1:
		return matches[0]
	default:
		l.found.Refuse("%s: %q could be %s %s or %s %s; write NAMESPACE/NAME, or rename one", where, name,
			matches[0].Ref.Kind, matches[0].Ref.Key, matches[1].Ref.Kind, matches[1].Ref.Key)
	}
	return nil
}

// unused returns ref, with a number added to the name if a job has it already.
func (l *loader) unused(ref memory.Ref) memory.Ref {
	free := ref
	for l.byRef[free] != nil {
		l.repeats[ref]++
		free.Key.Name = ref.Key.Name + "-" + strconv.Itoa(l.repeats[ref]+1)
	}
	return free
}

// namespaceFor places a job that names no namespace beside its LocalQueue.
func (l *loader) namespaceFor(queue string) string {
	var homes []string
	for _, s := range l.setups {
		for _, local := range s.Queues.LocalQueues {
			if local.Name == queue && local.Namespace != "" && !slices.Contains(homes, local.Namespace) {
				homes = append(homes, local.Namespace)
			}
		}
	}
	if len(homes) == 1 {
		return homes[0]
	}
	return "default"
}

// checkQueues finds the queues and classes that jobs name and a set-up lacks.
func (l *loader) checkQueues() {
	type use struct{ namespace, queue, class string }
	seen := map[use]bool{}
	l.joinDefaultQueues()
	outside := slices.DeleteFunc(slices.Clone(l.jobs), func(j *job) bool { return j.Policy.Demand.Queue != "" })
	if len(outside) > 0 && len(l.setups[len(l.setups)-1].Queues.ClusterQueues) > 0 {
		l.found.Warn("jobs that name no queue (%d, such as %s) run outside any quota; give them a queue column or label, or pass --queue-by", len(outside), outside[0].Ref.Key)
	}
	for _, j := range l.jobs {
		u := use{j.Ref.Key.Namespace, j.Policy.Demand.Queue, j.Policy.Demand.PriorityClass}
		if seen[u] || u.queue == "" {
			continue
		}
		for _, s := range l.setups {
			if len(s.Queues.ClusterQueues) == 0 {
				if !l.proposesQueues {
					l.found.Warn("set-up %s has no ClusterQueue, so every job starts at once; add your Kueue manifests with -f", s.Name)
				}
				continue
			}
			if _, known := s.Queues.PriorityClasses[u.class]; !known && u.class != "" && !seen[use{class: u.class}] {
				seen[use{class: u.class}] = true
				l.found.Refuse("%s:%d: priority class %q is not in set-up %s; add its WorkloadPriorityClass with -f", j.file, j.line, u.class, s.Name)
			}
			routed := slices.ContainsFunc(s.Queues.LocalQueues, func(q queues.LocalQueue) bool {
				return q.Name == u.queue && (q.Namespace == "" || q.Namespace == u.namespace)
			})
			if !routed && !l.proposesQueues && !seen[use{u.namespace, u.queue, "/"}] {
				seen[use{u.namespace, u.queue, "/"}] = true
				l.found.Warn("%s:%d: LocalQueue %s/%s is not in set-up %s, so its jobs wait for ever", j.file, j.line, u.namespace, u.queue, s.Name)
			}
		}
		seen[u] = true
	}
}

// joinDefaultQueues labels jobs as the operator would, so that the report counts them in their queue.
func (l *loader) joinDefaultQueues() {
	for _, j := range l.jobs {
		if j.Policy.Demand.Queue == "" && slices.ContainsFunc(l.setups, func(s *setup.Setup) bool {
			return slices.ContainsFunc(s.Queues.LocalQueues, func(q queues.LocalQueue) bool {
				return q.Name == quota.Default && (q.Namespace == "" || q.Namespace == j.Ref.Key.Namespace)
			})
		}) {
			policy := *j.Policy // Rows of one shape share theirs.
			policy.Demand.Queue, policy.Demand.FallbackClass = quota.Default, quota.Default
			j.Policy = &policy
		}
	}
}
