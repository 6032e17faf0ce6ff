// The smallest user data that is still text: a compressed Python program that writes the files and
// runs the bootstrap script. Every machine with cloud-init has Python, with zlib and lzma.
import { deflateSync } from 'node:zlib';
import { dump, withoutDocumentEnd } from '../../core/yaml';
import { HOST_PATH } from '../../model/host-paths';
import { splitCloudConfig } from './own-cloud-config';
import { UserDataFile } from './user-data';

/** By the name of the Python module that undoes it. lzma is a twentieth smaller, and far slower. */
const COMPRESSORS = {
  zlib: (data: Buffer): Buffer => deflateSync(data, { level: 9, memLevel: 6 }),
  lzma: (data: Buffer): Buffer =>
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used
    Buffer.from(require('lzma').compress(data, 1)),
};

/** The printable ASCII characters, from "!" on. They take a tenth less room than base64. */
const [FIRST_DIGIT, BASE] = [33, 94];

/** The data goes to standard input, since a command line would show its secrets. */
export function packedUserData(
  all: readonly UserDataFile[],
  compressor: keyof typeof COMPRESSORS,
): string {
  const [{ settings, writeFiles, commands }, files] = splitCloudConfig(all);
  const data = COMPRESSORS[compressor](Buffer.from(programThatWrites(files)));
  return `#cloud-config
${settings}${writeFiles && `write_files:\n${writeFiles}`}runcmd:
${commands.map((command) => withoutDocumentEnd(dump([command]))).join('')}- |
 python3 -c 'import ${compressor}
 n=0
 for c in input():n=n*${BASE}+ord(c)-${FIRST_DIGIT}
 exec(${compressor}.decompress(n.to_bytes(${data.length},"big")))' <<'END'
 ${digitsOf(data)}
 END
`;
}

function digitsOf(data: Buffer): string {
  const digits: number[] = [];
  for (let rest = BigInt(`0x${data.toString('hex')}`); rest > 0n; rest /= BigInt(BASE)) {
    digits.push(FIRST_DIGIT + Number(rest % BigInt(BASE)));
  }
  return Buffer.from(digits.reverse()).toString();
}

function programThatWrites(files: readonly UserDataFile[]): string {
  const calls = files.map(({ path, mode, owner, text }) => {
    const chown = owner ? `shutil.chown(${[path, ...owner.split(':')].map(pythonText)})\n` : '';
    return `write(${pythonText(path)},0o${mode},${pythonText(text)})\n${chown}`;
  });
  return `import os,shutil
def write(path,mode,text):
 os.makedirs(os.path.dirname(path),exist_ok=True)
 with open(path,"wb") as file:os.chmod(path,mode);file.write(text.encode())
${calls.join('')}os.execl(*["${HOST_PATH.bootstrapScript}"]*2)
`;
}

function pythonText(text: string): string {
  const escaped = text.replace(/\\|'(?='|$)|\r|\0/g, (character) =>
    character === '\r' ? '\\r' : character === '\0' ? '\\000' : `\\${character}`,
  );
  return `'''${escaped}'''`;
}
