# Written by `make generate`, from $QUANTGATE_REGISTRY.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
- name: quantgate-runtime
  newName: registry.example.com/quantgate/runtime
  newTag: 0.1.0
- name: quantgate-pipeline
  newName: registry.example.com/quantgate/pipeline
  newTag: 0.1.0
