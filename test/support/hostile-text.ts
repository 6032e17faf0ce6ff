/** What a shell, systemd, YAML, TOML or the kubelet would take for syntax. */
export const HOSTILE_PARTS = {
  quotes: `a'b"c`,
  substitution: 'a$(HOME)`id`${HOME}$$',
  percent: 'a%n%%s',
  backslash: 'a\\n\\',
  spaces: 'a  #b: c; d',
  'non-ASCII': 'aü日本😀',
  newline: 'a\nb',
};

export const HOSTILE_TEXT = Object.values(HOSTILE_PARTS).join(' ');

/** For values that must be one line. */
export const HOSTILE_LINE = HOSTILE_TEXT.replace('\n', '');
