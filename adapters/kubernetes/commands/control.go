package commands

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Suspend sets spec.suspend, and reports whether that was a change.
func (c *Client) Suspend(ctx context.Context, o *Object, suspend bool) (changed bool, _ error) {
	switch {
	case o.Outcome() != "" && o.Type.Class == Servers:
		return false, fmt.Errorf("%s has failed, and has no pods: to start it again, correct its spec", o)
	case o.Outcome() != "" && o.Type.Class == Applications:
		return false, fmt.Errorf("%s has ended (%s): to run it again, use rerun", o, o.Outcome())
	case o.Outcome() != "":
		return false, fmt.Errorf("%s has ended (%s): to run it again, delete it and create it anew", o, o.Outcome())
	case o.suspended() == suspend:
		return false, nil
	}
	if queue := o.GetLabels()[wellknown.LabelQueue]; queue != "" && o.status.Queue == "" && o.policy().LeavesQueueing && o.Type.Class != Servers {
		c.notef(o.within(ctx), "warning: %s names queue %s. If Kueue's own integration queues it, that sets spec.suspend back: set spec.active on its Workload instead.", o, queue)
	}
	return true, c.patch(ctx, o, fmt.Sprintf(`{"metadata":{"uid":%q},"spec":{"suspend":%t}}`, o.GetUID(), suspend))
}

// Kill asks the operator to stop an application for good. One that has ended is left as it is.
func (c *Client) Kill(ctx context.Context, o *Object) (changed bool, _ error) {
	switch {
	case o.Type.Class != Applications:
		return false, fmt.Errorf("%s is no job, so it cannot be killed: suspend it, or delete it", o)
	case o.Outcome() != "":
		return false, nil
	case o.policy().Delegated:
		return false, fmt.Errorf("%s is run by the controller that its spec.managedBy names: kill it on its worker cluster, with --context, or delete it", o)
	}
	if _, ours := o.status.Condition(lifecycle.ConditionReady); !ours && len(o.status.History) > 0 {
		c.notef(ctx, "warning: the status of %s is another operator's, and it runs on until Firesteel serves it.", o)
	}
	return true, c.patch(ctx, o, fmt.Sprintf(`{"metadata":{"uid":%q,"annotations":{%q:"true"}}}`, o.GetUID(), application.KillAnnotation))
}

// patch takes a patch that holds the UID, so that it cannot hit a namesake. It is strict,
// since the server would else drop in silence a field that an older CRD lacks.
func (c *Client) patch(ctx context.Context, o *Object, patch string) error {
	ctx = o.within(ctx)
	_, err := c.requests.Resource(o.Type.resource()).Namespace(o.GetNamespace()).Patch(ctx, o.GetName(), types.MergePatchType, []byte(patch),
		metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	return failed(ctx, err, "change %s", o)
}
