package ownership

import (
	"slices"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Launch is one try at starting an attempt.
type Launch struct {
	Application
	Attempt int64
	// Driver is the UID of the driver pod, once that exists.
	Driver string
	// AppID is Spark's application ID for this run.
	AppID string
}

// Object is what holds a name that a launch needs.
type Object struct {
	Pod, Deleting bool
	// Unchanged is set if it is just what the launch would create.
	Unchanged bool
	Owners    []lifecycle.Owner
	// Resource and AppID are from its labels, and Attempt from its annotations.
	Resource, AppID string
	Attempt         *int64
	// Driver is the pod that it names as its only owner, or nil if there is no such pod.
	Driver *Object
}

// Verdict says what a launch does about an object in its way.
type Verdict int

// The verdicts.
const (
	// Use it: it belongs to this attempt.
	Use Verdict = iota
	// Adopt it: a restore or an orphaning deletion has left it without its owner.
	Adopt
	// Replace it: it is left from an earlier try, attempt or backup.
	Replace
	// Await its removal, which is under way.
	Await
	// GiveUp, since it is someone else's.
	GiveUp
)

// Judge decides about an object in the launch's way.
func (l Launch) Judge(object Object) Verdict {
	labelled := object.Resource == l.Name
	restored, ours := l.restored(object), names(object.Owners, l.UID)
	switch {
	case l.Driver != "" && names(object.Owners, l.Driver):
		return Use
	// Those of another run would select and configure that run.
	case restored && l.Driver != "" && object.AppID == l.AppID:
		return Adopt
	case l.Prepared(object) && object.Unchanged && !object.Deleting:
		return Use
	// Until there is a pod, all else that an earlier try left comes from an earlier spec.
	case ours && l.made(object) && (object.Pod || l.Driver != ""):
		return Use
	case object.Deleting:
		return Await
	case ours || restored:
		return Replace
	case !labelled || len(object.Owners) != 1:
		return GiveUp
	}
	switch owner := object.Owners[0]; {
	case owner.Kind == string(lifecycle.Application) && owner.Name == l.Name:
		return Await // Its owner was a namesake, so the garbage collector is coming.
	case owner.Kind == podKind:
		return l.judgeByDriver(object.Driver)
	}
	return GiveUp
}

// Prepared reports whether this launch made an object for a driver that has not taken it over.
func (l Launch) Prepared(object Object) bool {
	return !object.Pod && names(object.Owners, l.UID) && l.made(object)
}

// restored reports whether some launch made an object, and a restore or an orphaning deletion
// has left it without its owner. A pod is adopted before the launch, or never.
func (l Launch) restored(object Object) bool {
	return object.Resource == l.Name && len(object.Owners) == 0 && (object.AppID != "" || object.Attempt != nil) && !object.Pod
}

// Owns reports whether an object belongs to the application or to the launch's driver, or would if it had its owner.
func (l Launch) Owns(object Object) bool {
	return names(object.Owners, l.UID) || l.Driver != "" && names(object.Owners, l.Driver) || l.restored(object)
}

func (l Launch) judgeByDriver(driver *Object) Verdict {
	switch {
	case driver == nil:
		return Replace
	case names(driver.Owners, l.UID) && l.made(*driver):
		return Use
	case names(driver.Owners, l.UID):
		return Replace
	case driver.Deleting:
		return Await
	}
	return GiveUp
}

func (l Launch) made(object Object) bool {
	return object.Attempt != nil && *object.Attempt == l.Attempt
}

// Cluster identifies a cluster.
type Cluster struct {
	Name, UID string
}

// Judge decides about an object that has one of the cluster's names.
func (c Cluster) Judge(object Object) Verdict {
	return judgeLasting(lifecycle.Cluster, c.Name, c.UID, object)
}

// JudgeLasting decides about an object that has a name which the application keeps through all its attempts.
func (a Application) JudgeLasting(object Object) Verdict {
	return judgeLasting(lifecycle.Application, a.Name, a.UID, object)
}

func judgeLasting(kind lifecycle.Kind, name, uid string, object Object) Verdict {
	switch {
	case object.Deleting:
		return Await
	case names(object.Owners, uid):
		return Use
	case len(object.Owners) == 0 && object.Resource == name:
		return Adopt
	case slices.ContainsFunc(object.Owners, func(owner lifecycle.Owner) bool {
		return owner.Kind == string(kind) && owner.Name == name
	}):
		return Await
	}
	return GiveUp
}
