# What a deploy reads outside its namespace. None of it is secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quantgate-runtime-reader
rules:
  - apiGroups: [serving.kserve.io]
    resources: [clusterservingruntimes, clusterstoragecontainers]
    resourceNames: [quantgate, quantgate-prefer-amx]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: quantgate-runtime-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: quantgate-runtime-reader}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
# With this, a deploy says at once that no node matches or that Knative would reject the pod. It works without.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quantgate-preflight
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [config-features]
    verbs: [get]
