/** The servers whose fix drainlab knows. Each is measured by the scenario of its id in `scenarios/servers`. */
import { closingSecondsFor, MARK_FILE, type Server } from "./server.js";

const lines = (...code: string[]): string => code.join("\n");

const CUTS = "cuts every open request";
const CLOSES = "closes its port at once, then drains";

const TABLE = {
  nginx: {
    name: "nginx",
    program: /^(nginx|openresty)$/,
    image: /^(nginx|nginx-unprivileged|openresty):/,
    header: /^Server: (nginx|openresty)\b/i,
    onSigterm: CUTS,
    inShort: "wait, SIGQUIT, keepalive_time",
    signal: "QUIT",
    keepAlive: { where: "in the http block of nginx.conf", code: "keepalive_time 2s;" },
    closesByAge: true,
  },
  apache: {
    name: "Apache",
    program: /^(apache2|httpd)(-foreground)?$/,
    image: /^httpd:|^(php|wordpress):.*apache/,
    header: /^Server: Apache($|\/| \()/,
    onSigterm: CUTS,
    inShort: "wait, nokeepalive, SIGWINCH",
    signal: "WINCH",
    keepAlive: { where: "in httpd.conf", code: `SetEnvIfExpr "-f '${MARK_FILE}'" nokeepalive` },
  },
  haproxy: {
    name: "HAProxy",
    program: /^haproxy$/,
    image: /^haproxy:/,
    onSigterm: CUTS,
    inShort: "wait, SIGUSR1, idle-close-on-response",
    signal: "USR1",
    keepAlive: {
      where: "in the defaults section of haproxy.cfg",
      code: lines("option idle-close-on-response", "timeout http-keep-alive 10s"),
    },
  },
  gunicorn: {
    name: "gunicorn",
    program: /(^| )gunicorn$/,
    image: /^gunicorn:/,
    header: /^Server: gunicorn\b/i,
    onSigterm: "drains, but resets new connections",
    inShort: "wait, longer grace",
    drain: (seconds) => ({ where: "in gunicorn's arguments", code: `--graceful-timeout=${Math.max(30, seconds)}` }),
    waitsSeconds: 30,
    keepAlive: { where: "in gunicorn's arguments", code: "--keep-alive=0" },
    takesFlags: true,
    isKeptAliveOff: true,
  },
  uvicorn: {
    name: "uvicorn",
    program: /(^| )uvicorn$/,
    image: /^uvicorn:/,
    header: /^Server: uvicorn\b/i,
    onSigterm: CLOSES,
    inShort: "wait, Connection: close",
    keepAlive: {
      where: "in a FastAPI app that imports os",
      code: lines(
        '@app.middleware("http")',
        "async def close_when_stopping(request, call_next):",
        "    response = await call_next(request)",
        `    if os.path.exists("${MARK_FILE}"):`,
        '        response.headers["Connection"] = "close"',
        "    return response",
      ),
    },
  },
  puma: {
    name: "Puma",
    program: /(^| )puma$/,
    image: /^puma:/,
    header: /^Server: puma\b/i,
    onSigterm: CLOSES,
    inShort: "wait, enable_keep_alives false",
    keepAlive: { where: "in config/puma.rb, from Puma 6.5 on", code: "enable_keep_alives false" },
  },
  "php-fpm": {
    name: "php-fpm",
    program: /^php-fpm[\d.]*$/,
    image: /^php-fpm:|^(php|wordpress):.*fpm/,
    onSigterm: CUTS,
    inShort: "wait, SIGQUIT, process_control_timeout",
    signal: "QUIT",
    drain: (seconds) => ({
      where: "in the [global] section of php-fpm.conf, since it waits 0 s for its workers by default",
      code: `process_control_timeout = ${seconds}s`,
    }),
    cutsByDefault: true,
  },
  tomcat: {
    name: "Tomcat",
    program: /^java org\.apache\.catalina\.startup\.Bootstrap$|(^| )catalina\.sh$/,
    image: /^tomcat:/,
    header: /^Server: Apache-Coyote\b/,
    onSigterm: "stops accepting, and drains for 2 s",
    inShort: "wait, gracefulStopAwaitMillis",
    drain: (seconds) => ({
      where: "in server.xml, as attributes of the elements that it has",
      code: lines(
        `<Service name="Catalina" gracefulStopAwaitMillis="${seconds * 1000}">`,
        '  <Connector port="8080" bindOnInit="false" />',
      ),
    }),
    cutsByDefault: true,
  },
  go: {
    name: "Go's net/http",
    onSigterm: CUTS,
    inShort: "wait, Connection: close, Shutdown",
    closesAfterSignal: true,
    drain: (_, requestSeconds) => ({
      where: "in main, in place of ListenAndServe",
      code: lines(
        "stopping, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)",
        "server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {",
        "    if stopping.Err() != nil {",
        '        w.Header().Set("Connection", "close")',
        "    }",
        "    handler.ServeHTTP(w, r)",
        "})",
        "go server.ListenAndServe()",
        "<-stopping.Done()",
        `time.Sleep(${closingSecondsFor(requestSeconds)} * time.Second)`,
        "server.Shutdown(context.Background())",
      ),
    }),
    cutsByDefault: true,
  },
  aspnet: {
    name: "ASP.NET Core",
    program: /^dotnet \S+\.dll$/,
    image: /^aspnet:/,
    header: /^Server: Kestrel$/,
    onSigterm: CLOSES,
    inShort: "wait, Connection: close, longer grace",
    drain: (seconds) => ({
      where: "in Program.cs, before Build",
      code: `builder.Services.Configure<HostOptions>(host => host.ShutdownTimeout = TimeSpan.FromSeconds(${Math.max(30, seconds)}));`,
    }),
    waitsSeconds: 30,
    keepAlive: {
      where: "in Program.cs, as the first middleware",
      code: lines(
        "app.Use((context, next) =>",
        "{",
        `    if (File.Exists("${MARK_FILE}")) context.Response.Headers.Connection = "close";`,
        "    return next(context);",
        "});",
      ),
    },
  },
  express: {
    name: "Express",
    header: /^X-Powered-By: Express$/,
    onSigterm: "does nothing, since it is PID 1",
    inShort: "wait, Connection: close, server.close",
    closesAfterSignal: true,
    drain: (_, requestSeconds) => ({
      where: "after const server = app.listen(…)",
      code: lines(
        "let stopping = false;",
        'server.prependListener("request", (request, response) => stopping && response.setHeader("connection", "close"));',
        `process.on("SIGTERM", () => { stopping = true; setTimeout(() => server.close(() => process.exit(0)), ${closingSecondsFor(requestSeconds) * 1000}); });`,
      ),
    }),
    cutsByDefault: true,
  },
  next: {
    name: "Next.js",
    program: /^next-server$|(^| )next$/,
    header: /^X-Powered-By: Next\.js\b/,
    onSigterm: "closes its port, and hangs on keep-alive",
    inShort: "wait, Connection: close",
    keepAlive: {
      where: "in a file stopping.cjs, which NODE_OPTIONS loads with --require",
      code: lines(
        'require("node:diagnostics_channel").subscribe("http.server.request.start", ({ response }) => {',
        `  if (require("node:fs").existsSync("${MARK_FILE}")) response.setHeader("connection", "close");`,
        "});",
      ),
    },
  },
} satisfies Record<string, Server>;

export type ServerId = keyof typeof TABLE;

export const SERVERS: Record<ServerId, Server> = TABLE;

export const SERVER_IDS = Object.keys(SERVERS) as ServerId[];
