import { Command, Help } from 'commander';
import { createProgram } from '../../src/cli/program';
import { groupBy } from '../../src/core/collections';
import { markdownBlock, markdownCode, markdownTable } from '../../src/core/markdown';
import { prose } from './prose';

const help = new Help();

export function cliParts(): Record<string, string> {
  const { commands } = createProgram(() => {});
  const rows = commands.map((each) => [`[\`${each.name()}\`](#${each.name()})`, each.summary()]);
  return {
    overview: markdownTable(['Command', 'Use it to'], rows),
    commands: commands.flatMap(section).join('\n\n'),
  };
}

function section(command: Command): string[] {
  const groups = groupBy(command.options, (option) => option.helpGroupHeading ?? 'Options:');
  return [
    `## ${command.name()}`,
    markdownBlock('text', help.commandUsage(command)),
    prose(command.description()),
    list(
      'Arguments:',
      command.registeredArguments.map((each) => [each.name(), help.argumentDescription(each)]),
    ),
    ...[...groups].map(([heading, options]) =>
      list(
        heading,
        options.map((each) => [each.flags, help.optionDescription(each)]),
      ),
    ),
  ];
}

function list(heading: string, entries: [string, string][]): string {
  const items = entries.map(([term, text]) => `- ${markdownCode(term)}: ${prose(text)}`);
  return `${heading}\n\n${items.join('\n')}`;
}
