#!/bin/sh
# A rollout trial by hand. FOLDER holds namespace.json, app.json and k6.json, and gets a k6-N.log for each pod of k6.
#   rollout.sh FOLDER NAMESPACE REPEATS old-pods-gone   the steps and waits of drainlab's trial
#   rollout.sh FOLDER NAMESPACE REPEATS rollout-status  traffic stops as soon as `kubectl rollout status` returns
set -eu
cd "$1"
namespace=$2 repeats=$3 until=$4
k() { kubectl --namespace "$namespace" "$@"; }

start_k6() {
  k create -f k6.json
  k wait --for=condition=Ready --timeout=120s pod/k6
  k logs --follow k6 >"k6-$1.log" &
}
stop_k6() {
  k delete pod k6
  wait
}

kubectl create -f namespace.json
# No grace period is sat out once nothing is measured.
trap 'k delete deployment app --wait=false; k delete pods --all --grace-period=1 --wait=false; kubectl delete namespace "$namespace"' EXIT
k create -f app.json
k rollout status --timeout=120s deployment/app
sleep "$ROUTES_SECONDS"

for repeat in $(seq "$repeats"); do
  if [ "$repeat" = 1 ] || [ "$until" = rollout-status ]; then start_k6 "$repeat"; fi
  old=$(k get pods --selector app=app --output name)
  sleep "$WARM_UP_SECONDS"
  sleep "$BASELINE_SECONDS"
  k rollout restart deployment/app
  k rollout status --timeout=120s deployment/app
  if [ "$until" = rollout-status ]; then stop_k6; fi
  # shellcheck disable=SC2086 # One word for each pod.
  k wait --for=delete --timeout=120s $old
  sleep "$TAIL_SECONDS"
done
if [ "$until" = old-pods-gone ]; then stop_k6; fi
