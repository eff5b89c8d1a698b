#!/usr/bin/env bash
# A standard pool and a spot pool, both with AMX. AKS taints spot nodes itself.
set -euo pipefail
: "${CLUSTER:?}" "${RESOURCE_GROUP:?}"

# An empty pool has no node for Node Feature Discovery to label, so the pool declares the labels itself.
cpu=feature.node.kubernetes.io/cpu-cpuid
pool=(--cluster-name "$CLUSTER" --resource-group "$RESOURCE_GROUP" --node-vm-size Standard_D16s_v6
  --labels "$cpu.AMXTILE=true" "$cpu.AMXINT8=true" "$cpu.AVX512VNNI=true" "$cpu.AVX2=true"
  --zones 1 2 3 --enable-cluster-autoscaler)

az aks nodepool add "${pool[@]}" --name standard --node-count 1 --min-count 1 --max-count 4
az aks nodepool add "${pool[@]}" --name amxspot --node-count 0 --min-count 0 --max-count 20 \
  --priority Spot --eviction-policy Delete --spot-max-price -1

az aks update --name "$CLUSTER" --resource-group "$RESOURCE_GROUP" --cluster-autoscaler-profile expander=priority
kubectl apply -f "$(dirname "$0")/../prefer-spot.yaml"
