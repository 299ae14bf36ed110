# What `drainlab watch --context` needs: to read workloads, and to run its probe in a namespace of its own.
# verify.yaml and drain.yaml add to this.
apiVersion: v1
kind: Namespace
metadata: { name: drainlab-system }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: drainlab, namespace: drainlab-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-watch }
rules:
  - { apiGroups: [""], resources: [pods, events], verbs: [list, watch] }
  - { apiGroups: [""], resources: [services], verbs: [get] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch] }
  # With --probe-namespace this rule can go, and the four below it can be a Role of that namespace.
  - { apiGroups: [""], resources: [namespaces], verbs: [create, get, delete] }
  - { apiGroups: [""], resources: [configmaps], verbs: [create, get, delete] }
  - { apiGroups: [batch], resources: [jobs], verbs: [create, get, delete] }
  - { apiGroups: [""], resources: [pods/portforward], verbs: [get, create] }
  # A run's lease lists what it has changed, so that `drainlab cleanup` on any machine can undo a dead run.
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, list, patch, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: drainlab-watch }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: drainlab-watch }
subjects: [{ kind: ServiceAccount, name: drainlab, namespace: drainlab-system }]
---
# RBAC cannot name namespaces that do not exist yet, so this policy keeps the account's writes inside them.
# It needs Kubernetes 1.30. If you bind the roles to anyone else, add them here.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: drainlab-stays-home }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] }
    # Only drain.yaml grants these.
    excludeResourceRules:
      - { apiGroups: [""], apiVersions: ["*"], operations: ["*"], resources: [nodes, pods/eviction] }
  matchConditions:
    - name: is-drainlab
      expression: request.userInfo.username == "system:serviceaccount:drainlab-system:drainlab"
  variables:
    - name: home
      expression: 'request.resource.resource == "namespaces" ? request.name : request.namespace'
    # List here a --probe-namespace of another name. The account can then run any pod in it.
    - name: others
      expression: "[]"
  validations:
    - expression: variables.home.startsWith("drainlab-") || variables.home in variables.others
      message: drainlab may change only namespaces whose names begin with drainlab-, and those that this policy lists
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: drainlab-stays-home }
spec: { policyName: drainlab-stays-home, validationActions: [Deny] }
