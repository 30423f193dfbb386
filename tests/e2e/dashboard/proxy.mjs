import { once } from "node:events";
import { createServer, request } from "node:http";

/** Serves `target` under `prefix` and nothing else, as a company's reverse proxy would. */
export async function startProxy(target, prefix) {
  const server = createServer((incoming, reply) => {
    if (!incoming.url.startsWith(`${prefix}/`)) {
      reply.writeHead(404).end();
      return;
    }
    const url = target + incoming.url.slice(prefix.length);
    request(url, { headers: incoming.headers, agent: false }, (answer) => {
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
    }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${prefix}`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
