// A service with TLS that stops well: gRPC with reflection, or else HTTPS. Its files are beside it.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { hostname } from "node:os";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";

const [key, cert] = ["key", "cert"].map((name) => readFileSync(name));
const exit = () => process.exit(0);

if (process.argv[2] === "grpc") {
  const [types, server] = [loadSync("shop.proto"), new Server()];
  server.addService(types["store.Orders"], {
    Get: ({ request }, answer) => answer(request.id === 7 ? null : { code: 5 }, {}),
  });
  new ReflectionService(types).addToServer(server);
  server.bindAsync(
    "0.0.0.0:8080",
    ServerCredentials.createSsl(null, [{ private_key: key, cert_chain: cert }]),
    () => {},
  );
  process.on("SIGTERM", () => server.tryShutdown(exit));
} else {
  let isStopping = false;
  const answer = (response) =>
    response.writeHead(200, { pod: hostname(), ...(isStopping && { connection: "close" }) }).end("ok");
  const server = createServer({ key, cert }, (request, response) =>
    request.resume().once("end", () => setTimeout(answer, request.url === "/slow" ? 8000 : 0, response)),
  ).listen(8080);
  process.on("SIGTERM", () => {
    isStopping = true;
    setTimeout(() => server.close(exit), 3000);
  });
}
