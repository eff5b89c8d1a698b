# The report of a run has this with its own digest and a measured size. The model answers to the name here.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: minilm
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    serviceAccountName: quantgate-model
    storageContainerName: quantgate
    model:
      modelFormat: {name: quantgate-onnx}
      runtime: quantgate
      storageUri: s3://models/minilm/artifacts/0000000000000000000000000000000000000000000000000000000000000000/
