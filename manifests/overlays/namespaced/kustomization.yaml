# For a team that has rights in one namespace only. Deploy with --storage-container ''.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../runtime, ../../namespace]
components: [../../storage/s3]
patches:
  - target: {kind: ClusterServingRuntime}
    options: {allowKindChange: true}
    patch: |-
      - {op: replace, path: /kind, value: ServingRuntime}
