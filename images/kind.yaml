# Every drainlab cluster. A node image's own kind.yaml adds to it.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  apiServerAddress: 127.0.0.1
  kubeProxyMode: iptables
nodes:
  - role: control-plane
  - role: worker
  - role: worker
kubeadmConfigPatches:
  - |
    kind: KubeletConfiguration
    shutdownGracePeriod: 20s
    shutdownGracePeriodCriticalPods: 5s
