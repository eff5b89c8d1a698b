# A language model from a claim, on any CPU with AVX2.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: smollm
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    terminationGracePeriodSeconds: 120
    model:
      modelFormat: {name: quantgate-gguf}
      runtime: quantgate-prefer-amx
      storageUri: pvc://quantgate-store/smollm/artifacts/0000000000000000000000000000000000000000000000000000000000000000/
      resources:
        requests: {cpu: "8", memory: 4Gi}
        limits: {cpu: "8", memory: 4Gi}
