{{- /* With --reuse-values the switch may be missing, which means on. */}}
{{- $wanted := ne (toString ((.Values.operatorRbac.kueue).queueLabelPolicy).create) "false" }}
{{- if and $wanted (include "firesteel.queues" .) }}
{{- $common := dict "root" $ "name" (printf "%s-spark-kueue-queue-name" .Release.Name) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "firesteel.metadata" $common }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [spark.apache.org]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [sparkapplications, sparkclusters]
      {{- if include "firesteel.on" (list . "kubeflow.kueue.enabled") }}
      - apiGroups: [sparkoperator.k8s.io]
        apiVersions: [v1beta2]
        operations: [UPDATE]
        resources: [sparkapplications]
      {{- end }}
  variables:
    - name: kubeflow
      expression: request.kind.group == 'sparkoperator.k8s.io'
    # No variable may be an optional: every field of one reads as absent.
    - name: status
      expression: "variables.kubeflow ? oldObject.?status.?firesteel.orValue({}) : oldObject.?status.orValue({})"
    - name: queue
      expression: object.metadata.?labels[?'kueue.x-k8s.io/queue-name'].orValue('')
    - name: oldQueue
      expression: oldObject.metadata.?labels[?'kueue.x-k8s.io/queue-name'].orValue('')
    - name: state
      expression: variables.status.?currentState.?currentStateSummary.orValue('Submitted')
    # An edit runs one of Kubeflow's again, also after its end.
    - name: waiting
      expression: >-
        variables.kubeflow && oldObject.?status.?applicationState.?state.orValue('') in ['COMPLETED', 'FAILED'] ||
        variables.state == 'Suspended' ||
        (variables.state in ['Submitted', 'ScheduledToRestart'] && !variables.status.?launch.hasValue())
    # The operator puts back a label that was removed before this policy was in force.
    - name: restored
      expression: variables.oldQueue == '' && variables.queue == variables.status.?queue.orValue('')
  validations:
    - expression: variables.queue == variables.oldQueue || variables.waiting || variables.restored
      message: >-
        the label kueue.x-k8s.io/queue-name cannot change once the resource has started;
        set spec.suspend to true, wait for the state Suspended, and change it then
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "firesteel.metadata" $common }}
spec:
  policyName: {{ $common.name | quote }}
  validationActions: [Deny]
  {{- if not (include "firesteel.watchesAnywhere" .) }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ include "firesteel.watchedNamespaces" . | splitList "," | toJson }}
  {{- end }}
{{- end }}
