# What `drainlab verify` and `drainlab run` need with --context, on top of watch.yaml. It can create Secrets, and read none.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-verify }
rules:
  # The kinds of a usual chart. Add those that yours has, or leave them out with --exclude.
  - { apiGroups: [""], resources: [services, secrets, serviceaccounts, persistentvolumeclaims], verbs: [create] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, list] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create, list] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [create, patch] }
  # For the delete and scale-in disruptions, and to clear up without sitting out grace periods.
  - { apiGroups: [""], resources: [pods], verbs: [delete, deletecollection, patch] }
  # For `run` with a sample app. Without it, `verify` only cannot quote a pod that does not start.
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: drainlab-verify }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: drainlab-verify }
subjects: [{ kind: ServiceAccount, name: drainlab, namespace: drainlab-system }]
