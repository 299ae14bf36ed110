# What `--via gateway`, `--ingress-class` and `--gateway` need, on top of watch.yaml and verify.yaml.
# The policy in watch.yaml keeps the account to drainlab's own namespaces. This one keeps its routes from real traffic.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: drainlab-takes-no-traffic }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [networking.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [ingresses] }
      - {
          apiGroups: [gateway.networking.k8s.io],
          apiVersions: ["*"],
          operations: [CREATE, UPDATE],
          resources: [httproutes],
        }
      - {
          apiGroups: [rbac.authorization.k8s.io],
          apiVersions: ["*"],
          operations: [CREATE, UPDATE],
          resources: [rolebindings],
        }
  matchConditions:
    - name: is-drainlab
      expression: request.userInfo.username == "system:serviceaccount:drainlab-system:drainlab"
  variables:
    - name: kind
      expression: request.resource.resource
    - name: spec
      expression: "has(object.spec) ? object.spec : dyn({})"
    - name: hosts
      expression: >-
        variables.kind == "ingresses" ? variables.spec.?rules.orValue([]).map(it, it.?host.orValue(""))
        : variables.spec.?hostnames.orValue([])
  validations:
    - expression: >-
        variables.kind == "rolebindings" ||
        (size(variables.hosts) > 0 && variables.hosts.all(it, it == request.namespace + ".drainlab.test") &&
        !has(variables.spec.defaultBackend) && !has(variables.spec.tls))
      message: drainlab's routes may have only the host NAMESPACE.drainlab.test, and neither TLS nor a default backend
    # An annotation can add a host, join a shared balancer, or put code into a controller's configuration.
    - expression: >-
        object.metadata.?annotations.orValue({}).all(key,
        key.matches("^(kubernetes\\.io/ingress\\.class|external-dns\\.(alpha\\.)?kubernetes\\.io/controller)$") ||
        key.matches("^nginx\\.ingress\\.kubernetes\\.io/proxy-((connect|read|send)-timeout|next-upstream(-tries|-timeout)?)$") ||
        key.matches("^nginx\\.ingress\\.kubernetes\\.io/proxy-(body-size|buffering|request-buffering|http-version)$") ||
        key.matches("^nginx\\.ingress\\.kubernetes\\.io/(service-upstream|load-balance|upstream-vhost|backend-protocol)$") ||
        key.matches("^nginx\\.org/proxy-(connect|read|send)-timeout$") ||
        key.matches("^haproxy\\.org/(timeout-(server|check)|load-balance|check|check-http|check-interval)$") ||
        key.matches("^alb\\.ingress\\.kubernetes\\.io/(target-type|target-group-attributes|subnets|success-codes)$") ||
        key.matches("^alb\\.ingress\\.kubernetes\\.io/healthcheck-(path|port|protocol|interval-seconds|timeout-seconds)$") ||
        key.matches("^alb\\.ingress\\.kubernetes\\.io/(un)?healthy-threshold-count$"))
      message: drainlab's routes may have only annotations that shape their own traffic
    # With any other role, a pod's account could do what the policies keep drainlab's from doing.
    - expression: >-
        variables.kind != "rolebindings" ||
        (object.roleRef.kind == "ClusterRole" && object.roleRef.name == "drainlab-traefik" &&
        request.namespace.startsWith("drainlab-"))
      message: drainlab may bind only the role drainlab-traefik, and only in its own namespaces
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: drainlab-takes-no-traffic }
spec: { policyName: drainlab-takes-no-traffic, validationActions: [Deny] }
---
# What a trial's Traefik reads. drainlab binds it in the trial's namespace alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-traefik }
rules:
  - { apiGroups: [""], resources: [services, secrets, configmaps], verbs: [list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: drainlab-gateway }
rules:
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [create, get, delete] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [httproutes], verbs: [create, get, delete] }
  # To see whether a class creates a balancer, or puts a route on a shared one.
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list] }
  - { apiGroups: [elbv2.k8s.aws, eks.amazonaws.com], resources: [ingressclassparams], verbs: [get] }
  # Only drainlab's own Traefik needs these two.
  - { apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [create] }
  - {
      apiGroups: [rbac.authorization.k8s.io],
      resources: [clusterroles],
      resourceNames: [drainlab-traefik],
      verbs: [get, bind],
    }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: drainlab-gateway }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: drainlab-gateway }
subjects: [{ kind: ServiceAccount, name: drainlab, namespace: drainlab-system }]
