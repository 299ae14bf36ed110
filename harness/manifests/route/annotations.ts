/** Any annotation can make a controller act outside the copy, so only those known to shape its own traffic pass. */
export const SAFE_ANNOTATIONS = [
  /^nginx\.ingress\.kubernetes\.io\/proxy-((connect|read|send)-timeout|next-upstream(-tries|-timeout)?)$/,
  /^nginx\.ingress\.kubernetes\.io\/proxy-(body-size|buffering|request-buffering|http-version)$/,
  /^nginx\.ingress\.kubernetes\.io\/(service-upstream|load-balance|upstream-vhost|backend-protocol)$/,
  /^nginx\.org\/proxy-(connect|read|send)-timeout$/,
  /^haproxy\.org\/(timeout-(server|check)|load-balance|check|check-http|check-interval)$/,
  /^alb\.ingress\.kubernetes\.io\/(target-type|target-group-attributes|subnets|success-codes)$/,
  /^alb\.ingress\.kubernetes\.io\/healthcheck-(path|port|protocol|interval-seconds|timeout-seconds)$/,
  /^alb\.ingress\.kubernetes\.io\/(un)?healthy-threshold-count$/,
];

export const isSafeAnnotation = (key: string): boolean => SAFE_ANNOTATIONS.some((pattern) => pattern.test(key));

/** With these, the log of drainlab's Traefik would not show which pod got a request, or that an attempt failed. */
export const hidesAttempts = (key: string): boolean => /next-upstream|request-buffering|service-upstream/.test(key);

/** external-dns publishes the host of any route, unless the route names another controller. It reads either prefix. */
export const NO_DNS = {
  "external-dns.alpha.kubernetes.io/controller": "drainlab",
  "external-dns.kubernetes.io/controller": "drainlab",
};
