# kind applies this file while it creates a cluster. The image has no volume provisioner.
kind: StorageClass
apiVersion: storage.k8s.io/v1
metadata:
  name: standard
provisioner: kubernetes.io/no-provisioner
