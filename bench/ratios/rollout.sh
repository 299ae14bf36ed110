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
  k delete pod k6 --wait=false
  wait
}

# No grace period is sat out once nothing is measured. The namespace goes first, so that no pod is replaced.
clean_up() {
  kubectl delete namespace "$namespace" --wait=false
  k delete pods --all --grace-period=1 --wait=false
  kubectl wait --for=delete --timeout=180s "namespace/$namespace"
}

kubectl create -f namespace.json
trap clean_up EXIT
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
  # A repeat is not over before the last held request has been answered.
  sleep "$HOLD_SECONDS"
done
if [ "$until" = old-pods-gone ]; then stop_k6; fi
