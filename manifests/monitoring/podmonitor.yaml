apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: quantgate
spec:
  namespaceSelector: {any: true}
  selector:
    matchLabels: {app.kubernetes.io/name: quantgate}
  podMetricsEndpoints:
    # By number, because Knative renames the port. The autoscaler's one-minute rate needs this interval.
    - portNumber: 8080
      path: /metrics
      interval: 15s
      relabelings:
        - {action: replace, targetLabel: job, replacement: quantgate}
