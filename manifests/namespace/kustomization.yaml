# Once for each namespace that serves models: `kubectl apply -k manifests/namespace -n NAMESPACE`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [accounts.yaml, rbac.yaml]
