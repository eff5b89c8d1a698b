apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [secret.yaml]
patches:
  - patch: |-
      apiVersion: v1
      kind: ServiceAccount
      metadata: {name: quantgate-model}
      secrets: [{name: quantgate-store-read}]
