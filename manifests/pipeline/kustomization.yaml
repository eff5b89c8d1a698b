# The account to run the pipeline as. In a multi-user Kubeflow, see docs/kubeflow.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [rbac.yaml]
