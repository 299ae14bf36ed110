# What `drainlab watch --context` needs: to read workloads, and to run its probe in a namespace of its own.
# verify.yaml and drain.yaml add to this.
apiVersion: v1
kind: Namespace
metadata:
  name: drainlab-system
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: drainlab, namespace: drainlab-system }
---
# RBAC can name neither a namespace that does not exist yet, nor what a pod may do, so this policy limits the account.
# It needs Kubernetes 1.30. If you bind the roles to anyone else, add them here: without it the roles can take over a node.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: drainlab-stays-home }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"] }
    # Only drain.yaml grants these, and it has a policy of its own.
    excludeResourceRules:
      - { apiGroups: [""], apiVersions: ["*"], operations: ["*"], resources: [nodes, pods/eviction] }
  matchConditions:
    - name: is-drainlab
      expression: request.userInfo.username == "system:serviceaccount:drainlab-system:drainlab"
  variables:
    # List here a --probe-namespace of another name. It must enforce one of the levels below.
    # The account's pods can then use that namespace's Secrets and service accounts.
    - name: others
      expression: "[]"
    # The Pod Security levels that the account may work under. baseline lets a container run as root.
    - name: levels
      expression: '["baseline", "restricted"]'

    - name: kind
      expression: request.resource.resource
    - name: home
      expression: 'variables.kind == "namespaces" ? request.name : request.namespace'
    - name: isWrite
      expression: request.operation in ["CREATE", "UPDATE"]
    - name: labels
      expression: >-
        variables.kind == "namespaces" ? dyn(object.metadata.?labels.orValue({}))
        : has(namespaceObject.metadata.labels) ? dyn(namespaceObject.metadata.labels) : dyn({})
    - name: spec
      expression: "variables.isWrite && has(object.spec) ? object.spec : dyn({})"
    - name: pod
      expression: >-
        variables.kind == "pods" ? variables.spec
        : variables.spec.?jobTemplate.spec.orValue(variables.spec).?template.spec.orValue({})
    - name: contexts
      expression: >-
        (variables.pod.?containers.orValue([]) + variables.pod.?initContainers.orValue([])
        + variables.pod.?ephemeralContainers.orValue([]) + [variables.pod]).map(it, it.?securityContext.orValue({}))
    - name: volumes
      expression: variables.pod.?volumes.orValue([])
    - name: claims
      expression: >-
        (variables.kind == "persistentvolumeclaims" ? [variables.spec] : [])
        + variables.spec.?volumeClaimTemplates.orValue([]).map(it, it.?spec.orValue({}))
        + variables.volumes.map(it, it.?ephemeral.volumeClaimTemplate.spec.orValue({}))
  validations:
    - expression: >-
        variables.home != "drainlab-system" &&
        (variables.home.startsWith("drainlab-") || (variables.kind != "namespaces" && variables.home in variables.others))
      message: drainlab may change only namespaces whose names begin with drainlab-, other than drainlab-system, and those that this policy lists
    # Pod Security then judges every pod there, whichever controller makes it.
    - expression: >-
        request.operation == "DELETE" ||
        variables.labels[?"pod-security.kubernetes.io/enforce"].orValue("") in variables.levels
      messageExpression: >-
        "drainlab may work only in a namespace whose label pod-security.kubernetes.io/enforce is " + variables.levels.join(" or ")
    - expression: '!variables.isWrite || !("openshift.io/run-level" in variables.labels)'
      message: drainlab may not work in a namespace that OpenShift exempts from its security constraints
    # This repeats the gravest of Pod Security's checks, since a cluster can exempt a runtime class from those.
    # It also refuses the controller itself, where Pod Security would leave it waiting for pods.
    - expression: >-
        !variables.pod.?hostPID.orValue(false) && !variables.pod.?hostIPC.orValue(false) &&
        !variables.pod.?hostNetwork.orValue(false) &&
        variables.contexts.all(it, !it.?privileged.orValue(false) && !it.?windowsOptions.hostProcess.orValue(false) &&
        it.?capabilities.add.orValue([]).all(name, name in ["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID",
        "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"]))
      message: drainlab may not run a pod that is privileged, adds capabilities beyond the baseline, or shares a namespace of its node
    # For gitRepo and flexVolume, which the baseline allows, the kubelet runs a program on the node as root.
    - expression: variables.volumes.all(it, !has(it.hostPath) && !has(it.gitRepo) && !has(it.flexVolume))
      message: drainlab may not run a pod with a hostPath, gitRepo or flexVolume volume
    # A volume that was made by hand can be a folder of a node.
    - expression: >-
        variables.claims.all(it, it.?volumeName.orValue("") == "" && !has(it.selector) &&
        it.?storageClassName.orValue("default") != "")
      message: drainlab may claim only new volumes, by their class
    # With externalIPs, a Service takes any address's traffic on every node.
    - expression: >-
        variables.kind != "services" || (size(variables.spec.?externalIPs.orValue([])) == 0 &&
        variables.spec.?type.orValue("ClusterIP") in ["ClusterIP", "ExternalName"])
      message: drainlab may not give a Service an outside address
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: drainlab-stays-home }
spec: { policyName: drainlab-stays-home, validationActions: [Deny] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-watch }
rules:
  - { apiGroups: [""], resources: [pods, events], verbs: [list, watch] }
  - { apiGroups: [""], resources: [services], verbs: [get] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch] }
  # These three show that a --url leads to the Service. Without them, a pass does not cover your ingress.
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [httproutes], verbs: [list] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gateways], verbs: [get] }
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
