# The store at pvc://quantgate-store. The pipeline and the replicas mount it from several nodes, so it needs a shared
# file system, with hard links, that user 10001 can write.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: quantgate-store
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
