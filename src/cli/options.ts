// The arguments and options that several commands share, and the parsers of their values.
import { Argument, Command, InvalidArgumentError, Option } from 'commander';

export function clusterArgument(): Argument {
  return new Argument('<cluster>', "the cluster's folder, such as dist/prod");
}

export function secretsOption(): Option {
  return new Option(
    '--secrets <path>',
    'the secrets file, plain or encrypted with SOPS, or "-" to read a plain one from standard input',
  ).makeOptionMandatory();
}

export function formatOption(description: string, formats: string[]): Option {
  return new Option('--format <format>', description).choices(formats).default('text');
}

export function settleOption(): Option {
  return new Option(
    '--settle <seconds>',
    'how long to pause after each API server is back, so that the load balancer notices',
  )
    .argParser(wholeSeconds)
    .default(30);
}

export function adoptOption(): Option {
  return new Option(
    '--adopt',
    "take over hosts that have no record, if their CA and name are this cluster's",
  );
}

/** What `apply` and `restore` have in common. */
export function withSessionOptions(command: Command): Command {
  return command
    .addArgument(clusterArgument())
    .addOption(secretsOption())
    .option(
      '--yes',
      'do not ask for confirmation; this does not adopt hosts, overwrite drift or break a lock',
    )
    .option('--dry-run', 'show the plan, and change nothing')
    .option('--break-lock', 'take the lock from a run that hangs, which stops at its next action')
    .optionsGroup('Pace:')
    .option(
      '--parallel <n>',
      'how many workers change at a time; control planes and etcd members always go one by one',
      positive,
      1,
    )
    .option(
      '--timeout <seconds>',
      'how long a restarted component may take to become healthy',
      positive,
      300,
    )
    .addOption(settleOption())
    .option(
      '--drain-timeout <seconds>',
      'how long a drain may take; it keeps to disruption budgets, and if it fails the node is uncordoned (default: 900)',
      positive,
    )
    .option(
      '--drain-grace-period <seconds>',
      "how long an evicted pod may take to terminate (default: the pod's own setting)",
      wholeSeconds,
    )
    .option('--drain-force', 'let a drain delete pods that no controller would recreate');
}

/** Collects the values of an option that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function wholeSeconds(text: string): number {
  if (!/^\d{1,5}$/.test(text)) {
    throw new InvalidArgumentError('Use a whole number of seconds, such as 30.');
  }
  return Number(text);
}

function positive(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) {
    throw new InvalidArgumentError('Use a whole number from 1 to 99999.');
  }
  return Number(text);
}
