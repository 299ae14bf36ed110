# Every drainlab cluster. The nodes and the shutdown budget come from `cluster:`, and a node image's own kind.yaml adds to it.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  apiServerAddress: 127.0.0.1
  kubeProxyMode: iptables
