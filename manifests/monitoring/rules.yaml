apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: quantgate
spec:
  groups:
    - name: quantgate
      rules:
        - alert: QuantgateNoReplicaReady
          expr: max by (namespace, model) (quantgate_ready) == 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.model }} in {{ $labels.namespace }} has no ready replica."
        - alert: QuantgateReplicaDown
          expr: up{job="quantgate"} == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.pod }} does not answer. If it keeps stopping, its termination message says why."
        - alert: QuantgateErrors
          expr: |-
            sum by (namespace, model) (rate(quantgate_requests_total{status=~"5.."}[5m]))
              / sum by (namespace, model) (rate(quantgate_requests_total[5m])) > 0.01
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.model }} in {{ $labels.namespace }} fails over 1% of requests."
        - alert: QuantgateOverloaded
          expr: |-
            sum by (namespace, model) (rate(quantgate_requests_total{status="429"}[5m]))
              / sum by (namespace, model) (rate(quantgate_requests_total[5m])) > 0.01
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.model }} in {{ $labels.namespace }} turns requests away. Raise --max-replicas."
        - alert: QuantgateThrottled
          expr: rate(quantgate_cpu_throttled_periods_total[5m]) / rate(quantgate_cpu_periods_total[5m]) > 0.25
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.pod }} is held back by its CPU limit. Add replicas, or pin its cores."
        - alert: QuantgateNearMemoryLimit
          expr: process_resident_memory_bytes{job="quantgate"} / on (namespace, pod) quantgate_memory_limit_bytes > 0.95
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.pod }} is near its memory limit. Raise --memory-mib."
        - alert: QuantgateNotOnAmx
          expr: count by (namespace, model, cpu) (quantgate_info{cpu!="amx"}) > 0
          for: 1h
          labels: {severity: info}
          annotations:
            summary: "{{ $labels.model }} in {{ $labels.namespace }} runs on {{ $labels.cpu }} kernels."
