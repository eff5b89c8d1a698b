# For Cluster Autoscaler's priority expander: grow the spot pool if it can, and otherwise any that fits.
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: kube-system
data:
  priorities: |-
    50: [".*amxspot.*"]
    10: [".*"]
