import { values } from "./groups.js";
import { list, name, text, toggle } from "./option.js";

export const DIAGNOSE = {
  summary: "find the cause of an incident in the gateway's access log, and write a scenario that reproduces it",
  options: {
    accessLog: {
      ...list("<path>", "the gateway's access log: a file, a folder, or - for stdin; it may be gzipped"),
      isRequired: true as const,
    },
    logFormat: name("<format>", "nginx's log_format, if the log has none of the default formats"),
    events: list("<path>", "the events of that time, as kubectl get -o json or -o yaml prints them"),
    pods: list("<path>", "the pods of that time, as kubectl get -o json or -o yaml prints them"),
    filename: list("<path>", "the manifests that ran: a file, a folder, a chart or a kustomization", { short: "-f" }),
    values,
    workload: name("<name>", "the workload behind the service, if the manifests have several"),
    service: name("<name>", "look only at this service, as NAME, NAMESPACE/NAME or the gateway's name for it"),
    since: text("<time>", "count only the requests from this time on, such as 2025-03-01T12:00Z"),
    until: text("<time>", "count only the requests up to this time"),
    out: name("<dir>", "where to write report.html, diagnosis.json and scenario.yaml", {
      default: "a new folder in reports/",
    }),
    json: toggle("print diagnosis.json instead of the text"),
  },
  examples: [
    "drainlab diagnose --access-log ingress.log --events events.json -f k8s/ --out incident",
    "drainlab diagnose --access-log logs/ --service shop/cart --since 2025-03-04T12:00Z --until 2025-03-04T12:30Z",
  ],
};
