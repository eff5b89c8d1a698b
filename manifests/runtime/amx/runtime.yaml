apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: quantgate
spec:
  labels:
    app.kubernetes.io/name: quantgate
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
    # The model's emptyDir would otherwise keep the cluster autoscaler from removing its node.
    cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
  supportedModelFormats:
    # Not plain "onnx", which Triton claims.
    - name: quantgate-onnx
      autoSelect: true
      priority: 1
    - name: quantgate-gguf
      autoSelect: true
      priority: 1
  protocolVersions: [v1, v2, grpc-v2]
  # The affinity is here so that a hand-written InferenceService gets it too.
  # The labels come from Node Feature Discovery.
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: feature.node.kubernetes.io/cpu-cpuid.AMXTILE, operator: In, values: ["true"]}
              - {key: feature.node.kubernetes.io/cpu-cpuid.AMXINT8, operator: In, values: ["true"]}
  containers:
    - name: kserve-container
      image: quantgate-runtime
      command: [python, -m, quantgate_runtime]
      args:
        - /mnt/models
        - --name={{.Name}}
        - --host=0.0.0.0
        - --port=8080
        - --grpc-port=8081
        # Requests keep arriving until the pod's endpoint has been removed everywhere.
        - --drain-seconds=5
      # Knative allows only one.
      ports:
        - {containerPort: 8080, protocol: TCP}
      resources:
        requests: {cpu: "2", memory: 2Gi}
        limits: {cpu: "2", memory: 2Gi}
      readinessProbe:
        httpGet: {path: /v2/health/ready, port: 8080}
        periodSeconds: 2
        timeoutSeconds: 5
      livenessProbe:
        httpGet: {path: /v2/health/live, port: 8080}
        initialDelaySeconds: 10
        timeoutSeconds: 5
        failureThreshold: 6
      # The last line of the log says what was wrong and what to do.
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        readOnlyRootFilesystem: true
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
