// The sample sidecar. It passes connections on to the server beside it, and exits as soon as it gets SIGTERM.
import { connect, createServer } from "node:net";

const { PORT, SERVER_PORT } = process.env;
const HALF_OPEN = { allowHalfOpen: true, noDelay: true };

createServer(HALF_OPEN, (client) => {
  const server = connect({ ...HALF_OPEN, host: "127.0.0.1", port: Number(SERVER_PORT) });
  client.on("error", () => server.destroy()).pipe(server);
  server.on("error", () => client.destroy()).pipe(client);
}).listen(Number(PORT));

process.on("SIGTERM", () => process.exit(0));
