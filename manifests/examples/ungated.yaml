# A GGUF file that no gate has checked.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: experiment
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    model:
      modelFormat: {name: quantgate-gguf}
      runtime: quantgate
      storageUri: pvc://quantgate-store/experiments/model.gguf
      args: [--ungated]
