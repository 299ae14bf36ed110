/** Whether the kubelet is stopping a pod. An event has the same reason when a failed probe restarts a container. */
export function isPodStop({ reason, message = "" }: { reason?: string; message?: string }): boolean {
  return reason === "Killing" && !message.includes("will be restarted");
}
