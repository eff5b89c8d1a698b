apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [embeddings.yaml, chat.yaml, ungated.yaml, verify-job.yaml]
components: [../images]
