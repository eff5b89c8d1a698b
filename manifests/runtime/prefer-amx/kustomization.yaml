# The same runtime, on AMX if there is any, then on VNNI, then on AVX2.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../amx]
nameSuffix: -prefer-amx
patches:
  - target: {kind: ClusterServingRuntime}
    patch: |-
      - op: replace
        path: /spec/supportedModelFormats
        value: [{name: quantgate-onnx}, {name: quantgate-gguf}]
      - op: replace
        path: /spec/affinity/nodeAffinity
        value:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AVX2, operator: In, values: ["true"]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AMXTILE, operator: In, values: ["true"]}
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AMXINT8, operator: In, values: ["true"]}
            - weight: 100
              preference:
                matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AVX512VNNI, operator: In, values: ["true"]}
            - weight: 100
              preference:
                matchExpressions:
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AVXVNNI, operator: In, values: ["true"]}
                  - {key: feature.node.kubernetes.io/cpu-cpuid.AVX512VNNI, operator: NotIn, values: ["true"]}
