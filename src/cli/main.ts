import { CommanderError } from 'commander';
import { InputError, Refusal } from '../core/errors';
import { redact } from '../core/redact';
import { EXIT } from './command';
import { createProgram } from './program';

/** Runs the CLI and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  let exitCode: number = EXIT.fine;
  const program = createProgram((code) => (exitCode = code));

  // A reader that stops early, such as `head`, is not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') {
      process.exit(report(error));
    }
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    return report(error);
  }
}

/** Prints an error, and gives its exit code. */
function report(error: unknown): number {
  if (error instanceof CommanderError) {
    // Commander has printed its message, or the help.
    return error.exitCode === 0 ? EXIT.fine : EXIT.badInput;
  }
  const { message, syscall } = error as NodeJS.ErrnoException;
  const isExpected =
    error instanceof InputError || error instanceof Refusal || syscall !== undefined;
  const text = isExpected ? message : `internal error: ${redact(message)}`;
  process.stderr.write(`cdk8s-kubeadm: ${text}\n`);
  return error instanceof Refusal ? EXIT.refused : EXIT.badInput;
}
