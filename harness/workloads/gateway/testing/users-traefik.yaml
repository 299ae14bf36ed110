# A Traefik as a platform team has one: for the whole cluster, with a class and a Gateway. IMAGE stands for its image.
apiVersion: v1
kind: Namespace
metadata: { name: edge }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: traefik, namespace: edge }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: edge-traefik }
rules:
  - { apiGroups: [""], resources: [services, secrets, configmaps, namespaces, nodes, pods], verbs: [get, list, watch] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
  - { apiGroups: [networking.k8s.io, gateway.networking.k8s.io], resources: ["*"], verbs: [get, list, watch, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: edge-traefik }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edge-traefik }
subjects: [{ kind: ServiceAccount, name: traefik, namespace: edge }]
---
apiVersion: v1
kind: Service
metadata: { name: traefik, namespace: edge }
spec:
  clusterIP: 10.96.0.80
  selector: { app: traefik }
  ports:
    - { name: ingress, port: 80, targetPort: 8000 }
    - { name: gateway, port: 8000 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: traefik, namespace: edge }
spec:
  selector: { matchLabels: { app: traefik } }
  template:
    metadata: { labels: { app: traefik } }
    spec:
      serviceAccountName: traefik
      containers:
        - name: traefik
          image: IMAGE
          command: [traefik]
          args:
            - --entryPoints.web.address=:8000
            - --global.checkNewVersion=false
            - --providers.kubernetesIngress.ingressEndpoint.ip=10.96.0.80
            - --providers.kubernetesGateway.statusAddress.ip=10.96.0.80
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: edge }
spec: { controller: traefik.io/ingress-controller }
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: { name: edge }
spec: { controllerName: traefik.io/gateway-controller }
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: { name: public, namespace: edge }
spec:
  gatewayClassName: edge
  listeners: [{ name: web, port: 8000, protocol: HTTP, allowedRoutes: { namespaces: { from: All } } }]
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: { name: private, namespace: edge }
spec:
  gatewayClassName: edge
  listeners: [{ name: web, port: 8000, protocol: HTTP, allowedRoutes: { namespaces: { from: Same } } }]
