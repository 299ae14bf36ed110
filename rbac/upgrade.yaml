# What `drainlab verify --from` needs, on top of watch.yaml and verify.yaml, if more than the workloads change.
# The policy in watch.yaml keeps these verbs to drainlab's own namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-upgrade }
rules:
  - apiGroups: [""]
    resources: [services, configmaps, serviceaccounts, persistentvolumeclaims]
    verbs: [patch, delete]
  # With patch, the account could test guesses at any Secret's content, before a policy is asked.
  - { apiGroups: [""], resources: [secrets], verbs: [delete] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [patch, delete] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [patch, delete] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [delete] }
  - { apiGroups: [batch], resources: [jobs], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: drainlab-upgrade }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: drainlab-upgrade }
subjects: [{ kind: ServiceAccount, name: drainlab, namespace: drainlab-system }]
