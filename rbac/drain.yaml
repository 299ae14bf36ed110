# What --node needs, on top of watch.yaml and verify.yaml: to cordon a node, and to evict whatever runs there.
# RBAC cannot name a field, so this policy keeps the account from a node's labels and taints, which decide what runs there.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: drainlab-only-cordons }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [nodes] }
  matchConditions:
    - name: is-drainlab
      expression: request.userInfo.username == "system:serviceaccount:drainlab-system:drainlab"
  validations:
    - expression: >-
        object.spec.?taints == oldObject.spec.?taints && object.spec.?podCIDRs == oldObject.spec.?podCIDRs &&
        object.spec.?providerID == oldObject.spec.?providerID && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?annotations == oldObject.metadata.?annotations
      message: drainlab may only cordon and uncordon a node
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: drainlab-only-cordons }
spec: { policyName: drainlab-only-cordons, validationActions: [Deny] }
---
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
