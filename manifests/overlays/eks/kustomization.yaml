# EKS, with a store in S3. Set the role to one that may read it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../cluster, ../../namespace]
patches:
  - patch: |-
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: quantgate-model
        annotations:
          eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/quantgate-model
