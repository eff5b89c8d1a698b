# A principal with the Storage Blob Data Reader role. Add it to the cluster, not to this file:
#   kubectl patch secret quantgate-store-read \
#     -p '{"stringData": {"AZURE_TENANT_ID": "...", "AZURE_CLIENT_ID": "...", "AZURE_CLIENT_SECRET": "..."}}'
apiVersion: v1
kind: Secret
metadata:
  name: quantgate-store-read
