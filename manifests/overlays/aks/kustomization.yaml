# AKS, with a store in Blob Storage. Set the client id to that of an identity that may read it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../cluster, ../../namespace]
patches:
  - patch: |-
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: quantgate-model
        annotations:
          azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
  - target: {kind: ClusterServingRuntime}
    patch: |-
      - {op: add, path: /spec/labels/azure.workload.identity~1use, value: "true"}
