# What --node needs, on top of watch.yaml and verify.yaml: to cordon a node, and to evict whatever runs there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-drain }
rules:
  # Add resourceNames to allow only certain nodes.
  - { apiGroups: [""], resources: [nodes], verbs: [get, patch] }
  - { apiGroups: [""], resources: [pods/eviction], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: drainlab-drain }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: drainlab-drain }
subjects: [{ kind: ServiceAccount, name: drainlab, namespace: drainlab-system }]
