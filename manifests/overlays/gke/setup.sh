#!/usr/bin/env bash
# A standard pool and a spot pool, both with AMX, and access to the store. Of two pools that fit, GKE's autoscaler
# grows the cheaper.
set -euo pipefail
: "${CLUSTER:?}" "${LOCATION:?}" "${PROJECT:?}" "${BUCKET:?}" "${NAMESPACE:?}"

# An empty pool has no node for Node Feature Discovery to label, so the pool declares the labels itself.
cpu=feature.node.kubernetes.io/cpu-cpuid
pool=(--project "$PROJECT" --cluster "$CLUSTER" --location "$LOCATION" --machine-type c3-standard-22
  --node-labels "$cpu.AMXTILE=true,$cpu.AMXINT8=true,$cpu.AVX512VNNI=true,$cpu.AVX2=true"
  --workload-metadata GKE_METADATA --enable-autoscaling)

gcloud container node-pools create standard "${pool[@]}" --num-nodes 1 --total-min-nodes 1 --total-max-nodes 4
gcloud container node-pools create amx-spot "${pool[@]}" --num-nodes 0 --total-min-nodes 0 --total-max-nodes 20 \
  --spot --location-policy ANY --node-taints cloud.google.com/gke-spot=true:NoSchedule

number=$(gcloud projects describe "$PROJECT" --format 'value(projectNumber)')
accounts="principal://iam.googleapis.com/projects/$number/locations/global/workloadIdentityPools/$PROJECT.svc.id.goog"
grant() {
  gcloud storage buckets add-iam-policy-binding "gs://$BUCKET" --member "$accounts/subject/$1" --role "$2"
}
grant "ns/$NAMESPACE/sa/quantgate-model" roles/storage.objectViewer
grant "ns/$NAMESPACE/sa/quantgate-deployer" roles/storage.objectUser
grant ns/kubeflow/sa/quantgate-pipeline roles/storage.objectUser
