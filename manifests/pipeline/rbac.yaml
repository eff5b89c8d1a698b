# An account of its own, so that other pipelines do not get the right to deploy.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quantgate-pipeline
  namespace: kubeflow
---
# What Kubeflow itself needs of any run.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: quantgate-pipeline
  namespace: kubeflow
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pipeline-runner}
subjects:
  - {kind: ServiceAccount, name: quantgate-pipeline, namespace: kubeflow}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: quantgate-pipeline
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: quantgate-preflight}
subjects:
  - {kind: ServiceAccount, name: quantgate-pipeline, namespace: kubeflow}
