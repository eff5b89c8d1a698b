# For Node Feature Discovery's Helm chart.
priorityClassName: system-node-critical
worker:
  # Its workers tolerate nothing by default, so tainted spot nodes would go unlabelled.
  tolerations:
    - operator: Exists
