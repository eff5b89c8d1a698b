# Prometheus is usually outside the mesh. The next policy confines callers without a certificate to /metrics.
apiVersion: security.istio.io/v1
kind: PeerAuthentication
metadata:
  name: quantgate
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: quantgate}
  portLevelMtls:
    "8080": {mode: PERMISSIVE}
---
# Kubeflow denies by default. Add the namespaces of your callers.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  name: quantgate
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: quantgate}
  action: ALLOW
  rules:
    - from:
        - source: {namespaces: [istio-system, knative-serving, kubeflow]}
    - to:
        - operation: {methods: [GET], paths: [/metrics]}
