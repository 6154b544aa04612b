package setup

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// These types hold just the fields of Kueue's objects that the model uses, in both served versions.
// Any other field therefore shows up as unknown, and is named in a warning.

type flavorSpec struct {
	NodeLabels  map[string]string   `json:"nodeLabels"`
	NodeTaints  []corev1.Taint      `json:"nodeTaints"`
	Tolerations []corev1.Toleration `json:"tolerations"`
}

type localQueueSpec struct {
	ClusterQueue string `json:"clusterQueue"`
	StopPolicy   string `json:"stopPolicy"`
}

type fairShare struct {
	Weight *quantity `json:"weight"`
}

type cohortSpec struct {
	ParentName     string          `json:"parentName"`
	FairSharing    fairShare       `json:"fairSharing"`
	ResourceGroups []resourceGroup `json:"resourceGroups"`
}

type clusterQueueSpec struct {
	Cohort            string                `json:"cohort"`
	CohortName        string                `json:"cohortName"`
	FairSharing       fairShare             `json:"fairSharing"`
	QueueingStrategy  string                `json:"queueingStrategy"`
	StopPolicy        string                `json:"stopPolicy"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	ResourceGroups    []resourceGroup       `json:"resourceGroups"`
	FlavorFungibility struct {
		WhenCanBorrow  string `json:"whenCanBorrow"`
		WhenCanPreempt string `json:"whenCanPreempt"`
	} `json:"flavorFungibility"`
	Preemption struct {
		WithinClusterQueue  string `json:"withinClusterQueue"`
		ReclaimWithinCohort string `json:"reclaimWithinCohort"`
		BorrowWithinCohort  struct {
			Policy               string `json:"policy"`
			MaxPriorityThreshold *int32 `json:"maxPriorityThreshold"`
		} `json:"borrowWithinCohort"`
	} `json:"preemption"`
}

type resourceGroup struct {
	CoveredResources []string `json:"coveredResources"`
	Flavors          []struct {
		Name      string `json:"name"`
		Resources []struct {
			Name           string    `json:"name"`
			NominalQuota   *quantity `json:"nominalQuota"`
			BorrowingLimit *quantity `json:"borrowingLimit"`
			LendingLimit   *quantity `json:"lendingLimit"`
		} `json:"resources"`
	} `json:"flavors"`
}

// A quantity never fails to decode, so that the report can name the field.
type quantity struct {
	resource.Quantity
	valid bool
}

func (q *quantity) UnmarshalJSON(text []byte) error {
	parsed, ok := specjson.Quantity(strings.TrimSpace(strings.Trim(string(text), `"`)))
	q.Quantity, q.valid = parsed, ok && parsed.Sign() >= 0 && parsed.CmpInt64(8<<50) <= 0
	return nil
}

type priorityClass struct {
	Value            *int32 `json:"value"`
	Description      string `json:"description"`
	GlobalDefault    bool   `json:"globalDefault"`
	PreemptionPolicy string `json:"preemptionPolicy"`
}

type configuration struct {
	FairSharing *struct {
		Enable               *bool             `json:"enable"`
		PreemptionStrategies []queues.Strategy `json:"preemptionStrategies"`
	} `json:"fairSharing"`
	WaitForPodsReady *struct {
		Enable            *bool            `json:"enable"`
		Timeout           *metav1.Duration `json:"timeout"`
		RequeuingStrategy struct {
			Timestamp          string `json:"timestamp"`
			BackoffLimitCount  *int32 `json:"backoffLimitCount"`
			BackoffBaseSeconds int32  `json:"backoffBaseSeconds"`
			BackoffMaxSeconds  int32  `json:"backoffMaxSeconds"`
		} `json:"requeuingStrategy"`
	} `json:"waitForPodsReady"`
}

type withSpec[T any] struct {
	Spec T `json:"spec"`
}
