# The serving pods' read-only key, where Workload Identity is not in use. Add it to the cluster, not to this file:
#   kubectl patch secret quantgate-store-read \
#     -p "{\"data\": {\"gcloud-application-credentials.json\": \"$(base64 -w0 key.json)\"}}"
apiVersion: v1
kind: Secret
metadata:
  name: quantgate-store-read
