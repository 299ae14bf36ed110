// A program: `relay LISTEN TARGET`, where each is a port on 127.0.0.1 or the path of a Unix socket.
// Two of them carry the API server's port out of the engine's network namespace.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

function addressOf(argument = ""): { host: string; port: number } | { path: string } {
  return /^\d+$/.test(argument) ? { host: "127.0.0.1", port: Number(argument) } : { path: argument };
}

const [listen, target] = process.argv.slice(2);

createServer({ noDelay: true }, (client) => {
  const server = connect({ ...addressOf(target), noDelay: true });
  pipeline(client, server, client, () => {
    client.destroy();
    server.destroy();
  });
}).listen(addressOf(listen));
