// server.ts REPOSITORIES REGISTRY USER:PASSWORD
// Serves the apt repositories and the images to anyone on port 80. On port 443 of loopback, which
// guests reach only through the proxy, it serves the same to those who log in.
import * as fs from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import * as path from 'node:path';

const [repositories, registry, login] = process.argv.slice(2);
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

/** An image is found by the last part of its name, whatever the tag. */
function fileAt(url: string): { file: string; type?: string } {
  const [, image, kind, reference] = /^\/v2\/.*?([^/]+)\/(manifests|blobs)\/(.+)/.exec(url) ?? [];
  if (kind === 'manifests') {
    return { file: path.join(registry, kind, image), type: MANIFEST };
  }
  return { file: kind ? path.join(registry, kind, reference) : path.join(repositories, url) };
}

function serve(request: http.IncomingMessage, response: http.ServerResponse): void {
  const url = path.normalize(decodeURIComponent(request.url!.split('?')[0]));
  const { file, type = 'application/octet-stream' } = fileAt(url);
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) {
    response.writeHead(404, { 'Content-Length': 0 }).end();
    return;
  }
  response.writeHead(200, { 'Content-Type': type, 'Content-Length': stats.size });
  fs.createReadStream(file).pipe(response);
}

function serveAfterLogin(request: http.IncomingMessage, response: http.ServerResponse): void {
  if (request.headers.authorization === `Basic ${btoa(login)}`) {
    serve(request, response);
  } else {
    response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="lab"' }).end();
  }
}

function log(request: http.IncomingMessage, response: http.ServerResponse): void {
  const { localPort, remoteAddress } = request.socket;
  console.log(localPort, remoteAddress, response.statusCode, request.method, request.url);
}

const [key, cert] = ['key', 'crt'].map((end) => fs.readFileSync(`${registry}/server.${end}`));
// A slow guest must not find an idle connection closed.
const options = { keepAliveTimeout: 0 };
http.createServer(options, serve).on('request', log).listen(80, '0.0.0.0');
https
  .createServer({ ...options, key, cert }, serveAfterLogin)
  .on('request', log)
  .listen(443, '127.0.0.1');
