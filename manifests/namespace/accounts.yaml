# The serving pods run as this. It needs only to read the store.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quantgate-model
automountServiceAccountToken: false
---
# For `quantgate deploy` and `verify` in a Job or in CI.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quantgate-deployer
