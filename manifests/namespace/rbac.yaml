apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: quantgate-deployer
rules:
  - apiGroups: [serving.kserve.io]
    resources: [inferenceservices]
    verbs: [get, create, patch, delete]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, create, patch, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, patch, delete]
  # To check what is needed before anything changes.
  - apiGroups: [serving.kserve.io]
    resources: [servingruntimes]
    verbs: [get]
  - apiGroups: [""]
    resources: [namespaces, serviceaccounts, persistentvolumeclaims]
    verbs: [get]
  # To follow the rollout, and ask the new pods their known answers.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: quantgate-deployer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: quantgate-deployer}
subjects:
  - {kind: ServiceAccount, name: quantgate-deployer}
  - {kind: ServiceAccount, name: quantgate-pipeline, namespace: kubeflow}
