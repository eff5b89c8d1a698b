#!/usr/bin/env bash
# A standard pool and a spot pool, both with AMX. Start Cluster Autoscaler with --expander=priority,least-waste.
set -euo pipefail
: "${CLUSTER:?}" "${NODE_ROLE_ARN:?}" "${SUBNETS:?}"
read -ra subnets <<< "$SUBNETS"

# An empty pool has no node for Node Feature Discovery to label, so the pool declares the labels itself.
cpu=feature.node.kubernetes.io/cpu-cpuid
pool=(--cluster-name "$CLUSTER" --node-role "$NODE_ROLE_ARN" --subnets "${subnets[@]}"
  --labels "$cpu.AMXTILE=true,$cpu.AMXINT8=true,$cpu.AVX512VNNI=true,$cpu.AVX2=true")

aws eks create-nodegroup "${pool[@]}" --nodegroup-name standard --instance-types m7i.4xlarge \
  --scaling-config minSize=1,desiredSize=1,maxSize=4
aws eks create-nodegroup "${pool[@]}" --nodegroup-name amxspot --instance-types m7i.4xlarge m8i.4xlarge \
  --scaling-config minSize=0,desiredSize=0,maxSize=20 --capacity-type SPOT \
  --taints key=eks.amazonaws.com/capacityType,value=SPOT,effect=NO_SCHEDULE

kubectl apply -f "$(dirname "$0")/../prefer-spot.yaml"
