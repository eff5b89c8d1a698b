# Any cluster, with a store in S3 or in a server that speaks it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../cluster, ../../namespace]
components: [../../storage/s3]
