package stores

import (
	"context"
	"fmt"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/ports"
)

var _ ports.QueueLabeller = (*Store)(nil)

// LabelQueue implements [ports.QueueLabeller].
func (s *Store) LabelQueue(ctx context.Context, resource ports.Resource, queue string) (string, error) {
	if _, err := s.kind.Current(resource); err != nil {
		return "", err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"labels":{%q:%q}}}`, resource.Version, wellknown.LabelQueue, queue)
	version, err := s.patch(ctx, resource, patch)
	return version, kubeerr.Wrap(err, "set the label %s", wellknown.LabelQueue)
}
