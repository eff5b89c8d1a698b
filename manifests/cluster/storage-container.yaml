# KServe merges this over its own storage initializer, and keeps that one's image. As it ships, the initializer fails
# `restricted` admission, and its unequal requests and limits take Guaranteed QoS from the whole pod.
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterStorageContainer
metadata:
  name: quantgate
spec:
  workloadType: initContainer
  # Only a store's artifacts, so that KServe never picks it for another model.
  supportedUriFormats:
    - regex: ^(s3|gs|https)://.+/artifacts/[0-9a-f]{64}/?$
  container:
    name: storage-initializer
    resources:
      requests: {cpu: "1", memory: 1Gi}
      limits: {cpu: "1", memory: 1Gi}
    securityContext:
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      runAsNonRoot: true
      seccompProfile: {type: RuntimeDefault}
