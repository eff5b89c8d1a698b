# GKE, with a store in GCS. Workload Identity needs no Secret or annotation: setup.sh grants the accounts their roles.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../cluster, ../../namespace]
