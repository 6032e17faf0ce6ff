import { once } from 'node:events';
import * as fs from 'node:fs';
import * as http2 from 'node:http2';

/** CRI's VersionResponse in protobuf: four strings, as fields 1 to 4. */
const VERSION = Buffer.concat(
  ['0.1.0', 'empty', '1.0.0', 'v1'].map((text, index) =>
    Buffer.from([((index + 1) << 3) | 2, text.length, ...Buffer.from(text)]),
  ),
);
const UNIMPLEMENTED = '12';

/**
 * A container runtime that has nothing and runs nothing. The kubelet checks its reservations,
 * eviction thresholds and resource managers only once a runtime has answered.
 */
export async function serveEmptyRuntime(socket: string): Promise<http2.Http2Server> {
  const server = http2.createServer().on('stream', (stream, headers) => {
    const method = headers[':path']!.split('/').pop();
    const message = method === 'Version' ? VERSION : Buffer.alloc(0);
    // Declining RuntimeConfig leaves the choice of cgroup driver with the kubelet's own setting.
    const status = method === 'RuntimeConfig' ? UNIMPLEMENTED : '0';
    stream.on('error', () => {}).resume();
    stream.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status }));
    stream.end(Buffer.from([0, 0, 0, 0, message.length, ...message]));
  });
  await once(server.listen(socket), 'listening');
  fs.chmodSync(socket, 0o777);
  return server;
}
