package submit

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// EscalationSetting ends the keys that set allowPrivilegeEscalation, for one role or for both.
const EscalationSetting = "securityContext.allowPrivilegeEscalation"

func (c *conf) escalationKey(r role) string {
	return c.first(r.key(EscalationSetting), prefix+EscalationSetting)
}

// setEscalation sets allowPrivilegeEscalation on Spark's container, unless the API server would
// reject the result. It then returns the setting that is false, whether written or by default.
func (p *sparkPod) setEscalation(c *conf, r role) (conflict string) {
	key := c.escalationKey(r)
	if !c.supports(sizing.EscalationSetting, key, "set allowPrivilegeEscalation in the pod template") {
		return ""
	}
	allowed := c.boolean(key)
	if !allowed && PrivilegeField(p.main.SecurityContext) != nil {
		return key
	}
	p.main.SecurityContext = cmp.Or(p.main.SecurityContext, &corev1.SecurityContext{})
	p.main.SecurityContext.AllowPrivilegeEscalation = &allowed
	return ""
}

// PrivilegeField returns the field, if any, beside which Kubernetes rejects allowPrivilegeEscalation: false.
func PrivilegeField(security *corev1.SecurityContext) []string {
	switch {
	case security == nil:
	case security.Privileged != nil && *security.Privileged:
		return []string{"securityContext", "privileged"}
	case security.Capabilities != nil && slices.Contains(security.Capabilities.Add, "CAP_SYS_ADMIN"):
		return []string{"securityContext", "capabilities", "add"}
	}
	return nil
}
