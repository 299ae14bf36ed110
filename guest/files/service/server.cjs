// A user's service that stops correctly. It keeps calling a server outside the cluster, which a copy must not reach.
const http = process.getBuiltinModule("node:http");

let isStopping = false;

const server = http.createServer((request, response) => {
  request.resume().on("end", () => {
    if (isStopping) response.setHeader("Connection", "close");
    response.end("ok\n");
  });
});

process.on("SIGTERM", () => {
  isStopping = true;
  setTimeout(() => server.close(() => process.exit()), 2000);
});

const callOutside = () => http.get("http://10.0.2.15:8099/", (answer) => answer.resume()).on("error", () => {});
setInterval(callOutside, 2000);
server.listen(8080);
