# For a namespace with Istio's sidecars. `restricted` admission also needs Istio's CNI plugin.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../s3, policies.yaml]
patches:
  - target: {kind: ClusterServingRuntime}
    patch: |-
      # Equal requests and limits keep the pod's Guaranteed QoS.
      - {op: add, path: /spec/annotations/sidecar.istio.io~1proxyCPU, value: 500m}
      - {op: add, path: /spec/annotations/sidecar.istio.io~1proxyCPULimit, value: 500m}
      - {op: add, path: /spec/annotations/sidecar.istio.io~1proxyMemory, value: 256Mi}
      - {op: add, path: /spec/annotations/sidecar.istio.io~1proxyMemoryLimit, value: 256Mi}
      # The sidecar would otherwise stop after five seconds, and cut off the answers that are still being written.
      - op: add
        path: /spec/annotations/proxy.istio.io~1config
        value: '{"proxyMetadata": {"EXIT_ON_ZERO_ACTIVE_CONNECTIONS": "true"}}'
