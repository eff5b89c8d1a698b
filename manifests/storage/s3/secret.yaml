# The serving pods' read-only key. Add it to the cluster, not to this file:
#   kubectl patch secret quantgate-store-read \
#     -p '{"stringData": {"AWS_ACCESS_KEY_ID": "...", "AWS_SECRET_ACCESS_KEY": "..."}}'
apiVersion: v1
kind: Secret
metadata:
  name: quantgate-store-read
  annotations:
    serving.kserve.io/s3-endpoint: s3.amazonaws.com
    serving.kserve.io/s3-region: us-east-1
    serving.kserve.io/s3-usehttps: "1"
    # For a private CA, in a ConfigMap made with --from-file=cabundle.crt:
    # serving.kserve.io/s3-cabundle-configmap: quantgate-ca
