// company-servers.js FOLDER SOCKET: stand-ins for two OIDC providers, a policy service, an audit
// collector and a KMS v2 plugin. FOLDER has their certificates and keys. Each audit event is printed.
const crypto = require('node:crypto');
const fs = require('node:fs');
const http2 = require('node:http2');
const https = require('node:https');
const { buffer, json } = require('node:stream/consumers');

const [folder, socket] = process.argv.slice(2);
const read = (name) => fs.readFileSync(`${folder}/${name}`);
const identity = (name) => ({ cert: read(`${name}.crt`), key: read(`${name}.key`) });

const ROUTES = {
  '/.well-known/openid-configuration': ({ headers: { host } }) => ({
    issuer: `https://${host}`,
    jwks_uri: `https://${host}/keys`,
  }),
  '/keys': ({ headers: { host } }) => ({
    keys: [crypto.createPublicKey(read(`${host}.pem`)).export({ format: 'jwk' })],
  }),
  '/authorize': async (request) => {
    const review = await json(request);
    const denied = review.spec.resourceAttributes.verb === 'delete';
    const reason = `the policy forbids that, says ${request.headers.authorization}`;
    return { ...review, status: { allowed: false, denied, reason } };
  },
  '/events': async (request) => {
    for (const { verb, user, objectRef } of (await json(request)).items) {
      console.log(request.headers.authorization, user.username, verb, objectRef?.name);
    }
    return {};
  },
};

const web = https.createServer(identity('private'), async (request, response) => {
  const answer = await ROUTES[request.url.split('?')[0]](request);
  response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
});
web.addContext('policy.example.com', identity('public'));

// Every field of these messages is shorter than 128 bytes, so each length is one byte.
const encode = (...fields) =>
  Buffer.concat(
    fields.flatMap((field, index) => [
      Buffer.of(((index + 1) << 3) | 2, field.length),
      Buffer.from(field),
    ]),
  );
const firstField = (message) => message.subarray(2, 2 + message[1]);
const key = crypto.randomBytes(32);
const cipher = (data) => crypto.createCipheriv('aes-256-ctr', key, Buffer.alloc(16)).update(data);
const CALLS = {
  Status: () => encode('v2', 'ok', 'key-1'),
  Encrypt: (message) => encode(cipher(firstField(message)), 'key-1'),
  Decrypt: (message) => encode(cipher(firstField(message))),
};

const kms = http2.createServer(async (request, response) => {
  // gRPC puts a flag and a length of four bytes before each message.
  const answer = CALLS[request.url.split('/').at(-1)]((await buffer(request)).subarray(5));
  response.setHeader('content-type', 'application/grpc');
  response.addTrailers({ 'grpc-status': '0' });
  response.end(Buffer.concat([Buffer.of(0, 0, 0, 0, answer.length), answer]));
});

web.listen(443, '127.0.0.1', () => kms.listen(socket, () => console.log('listening')));
