// What the stand-ins for GitHub and GitLab share: a JSON server on loopback that keeps a log.
import { once } from "node:events";
import { createServer } from "node:http";

async function readBody(request) {
  const pieces = [];
  for await (const piece of request) pieces.push(piece);
  return pieces.length ? JSON.parse(Buffer.concat(pieces)) : undefined;
}

/**
 * `answer({ method, url, token, body })` gives `{ status, headers, body }`. The server has `url`,
 * `requests`, `stop()` and `interrupt(method, reply)`, which answers the next such request instead.
 */
export async function startStandIn(answer) {
  const requests = [];
  const interruptions = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: new URL(incoming.url, `http://${incoming.headers.host}`),
      token: incoming.headers.authorization?.replace(/^Bearer /, ""),
      body: await readBody(incoming),
      at: Date.now(),
    };
    requests.push(request);
    const due = interruptions.findIndex(({ method }) => method === request.method);
    const reply = due < 0 ? answer(request) : interruptions.splice(due, 1)[0].reply;
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    interrupt: (method, reply) => interruptions.push({ method, reply }),
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}

export const refusal = (status, message, headers) => ({ status, headers, body: { message } });

/** The page of `items` that `url` asks for, and the next one's number if there is one. */
export function pageOf(items, url, usualSize) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? usualSize), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = page * size < items.length ? page + 1 : undefined;
  return { body: items.slice((page - 1) * size, page * size), next, size };
}
