# Argo CD runs this after each sync of what `quantgate deploy --output` wrote. If it fails, so does the sync.
apiVersion: batch/v1
kind: Job
metadata:
  name: verify-minilm
  annotations:
    argocd.argoproj.io/hook: PostSync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: quantgate-deployer
      containers:
        - name: verify
          image: quantgate-pipeline
          command: [quantgate, verify, minilm, --store, "s3://models"]
          envFrom:
            - secretRef: {name: quantgate-store, optional: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
