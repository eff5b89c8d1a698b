# Once for each cluster, in Prometheus's namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [podmonitor.yaml, rules.yaml]
configMapGenerator:
  - name: quantgate-dashboard
    files: [quantgate.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
