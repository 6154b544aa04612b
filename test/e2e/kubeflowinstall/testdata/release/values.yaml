controller: {replicas: 1}
spark: {jobNamespaces: [], serviceAccount: {annotations: {}}, rbac: {annotations: {}}}
