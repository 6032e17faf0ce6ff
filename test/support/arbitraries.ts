import fc from 'fast-check';

export const SEEDED = { seed: 20261225, numRuns: 200 };

const TROUBLE = [
  ...[
    '"',
    "'",
    '$(id)',
    '`id`',
    '$$',
    '${HOME}',
    '%n',
    '\\',
    '\n',
    '\r\n',
    '\t',
    ' ',
    '#',
    ': ',
    '- ',
    '---',
    '...',
  ],
  ...[
    'é',
    '日本',
    '😀',
    '\u0085',
    '\u2028',
    '\u007f',
    '\ufeff',
    '0o17',
    '0X1F',
    '1_000',
    '1e3',
    'yes',
    'null',
    '~',
    '<<',
    '1:30',
  ],
];

/** Text made of what YAML, shells and systemd treat specially. */
export const awkwardText = fc
  .array(fc.oneof(fc.constantFrom(...TROUBLE), fc.string({ maxLength: 4 })), { maxLength: 5 })
  .map((parts) => parts.join(''));
