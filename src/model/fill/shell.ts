// Each value is assigned to a variable at the top of the script, and its placeholders become
// expansions of that variable. So the shell never parses a value as code, and never prints one in a
// message about a line. What is left to find out is which quotes are open at each placeholder.
import { getOrAdd } from '../../core/collections';
import { shellWord } from '../../core/shell';
import { Placeholder, placeholdersIn, replacePlaceholders } from '../placeholder';
import { Filler, refuseBackslash, Unfillable } from './filler';

/** A construct of the shell's that is open. */
interface Context {
  readonly opener: RegExp;
  readonly closer: RegExp;
  /** What can open inside it. */
  readonly holds: 'commands' | 'expansions' | 'quotes and expansions' | 'nothing';
  /** What stands before and after an expansion, so that it is one piece of the word. */
  readonly around?: [string, string];
  /** For one in which no placeholder may stand. */
  readonly refusedAs?: string;
}

const QUOTED: [string, string] = ['"', '"'];
const SCRIPT: Context = { opener: /^/y, closer: /(?!)/y, holds: 'commands', around: QUOTED };
const HERE_DOCUMENT: Context = { ...SCRIPT, holds: 'expansions', around: ['', ''] };
const SINGLE_QUOTES: Context = {
  opener: /'/y,
  closer: /'/y,
  holds: 'nothing',
  around: [`'"`, `"'`],
};
const QUOTES: Context[] = [
  SINGLE_QUOTES,
  { opener: /\$'/y, closer: /'/y, holds: 'nothing', around: [`'"`, `"$'`] },
  { opener: /"/y, closer: /"/y, holds: 'expansions', around: ['', ''] },
];
const EXPANSIONS: Context[] = [
  { opener: /\$\(\(/y, closer: /\)\)(?!\))/y, holds: 'expansions', refusedAs: 'arithmetic' },
  { opener: /\$\(/y, closer: /\)/y, holds: 'commands', around: QUOTED },
  { opener: /\$\{/y, closer: /\}/y, holds: 'quotes and expansions', refusedAs: '${...}' },
  { opener: /`/y, closer: /`/y, holds: 'nothing', refusedAs: 'backticks' },
];
const COMPOUNDS: Context[] = [
  { opener: /\(\(/y, closer: /\)\)(?!\))/y, holds: 'expansions', refusedAs: 'arithmetic' },
  { opener: /\(/y, closer: /\)/y, holds: 'commands', around: QUOTED },
  // The ")" after a pattern closes nothing.
  {
    opener: /(?<=(^|[\n;&|({]|\b(then|else|do))\s*)case\s/y,
    closer: /(?<=[\n;]\s*)esac\b/y,
    holds: 'commands',
    around: QUOTED,
  },
];
const OPENING_IN: Record<Context['holds'], Context[]> = {
  commands: [...QUOTES, ...EXPANSIONS, ...COMPOUNDS],
  'quotes and expansions': [...QUOTES, ...EXPANSIONS],
  expansions: EXPANSIONS,
  nothing: [],
};

const COMMENT = /(?<=^|[\s;&|(])#.*/y;
const REDIRECTION = /<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|()<>'"\\])+)/y;

/** A here-document whose text starts on the next line. */
interface HereDocument {
  readonly stripsTabs: boolean;
  /** The delimiter as it was written. */
  readonly word: string;
  /** Where its redirection is among the parts. */
  readonly part: number;
}

export const fillShell: Filler = (template, valueOf) => {
  const variables = new Map<string, string>();
  const body = new Rewriter(template, SCRIPT, (found) => {
    if (valueOf(found).includes('\0')) {
      throw new Unfillable(
        found,
        'its value has a NUL, which no shell can hold. Give it in base64.',
      );
    }
    return getOrAdd(variables, valueOf(found), () => `cdk8s_secret_${variables.size + 1}`);
  }).rewrite();
  const assignments = [...variables].map(([value, name]) => `${name}=${shellWord(value)}\n`);
  return body.replace(/^(#!.*\n)?/, (shebang) => shebang + assignments.join(''));
};

/** Reads a script from left to right, and copies it with expansions for its placeholders. */
class Rewriter {
  private readonly parts: string[] = [];
  private readonly open: Context[];
  private readonly placeholders: Map<number, Placeholder>;
  private readonly hereDocuments: HereDocument[] = [];
  private position = 0;

  constructor(
    private readonly text: string,
    outermost: Context,
    private readonly variableOf: (found: Placeholder) => string,
  ) {
    this.open = [outermost];
    this.placeholders = new Map(placeholdersIn(text).map((found) => [found.start, found]));
  }

  public rewrite(): string {
    while (this.position < this.text.length) {
      this.step(this.open[this.open.length - 1]);
    }
    const [first] = this.placeholders.values();
    if (first && this.open.length > 1) {
      throw new Unfillable(first, 'a quote or a bracket of the script is never closed. Close it.');
    }
    return this.parts.join('');
  }

  private step(context: Context): void {
    const found = this.placeholders.get(this.position);
    if (found) {
      return this.expand(found, context);
    }
    if (context !== SINGLE_QUOTES && this.copy(/(\\|\$(?=\$))(?!<secret:)[^]/y)) {
      return;
    }
    if (this.copy(context.closer)) {
      this.open.pop();
      return;
    }
    if (context.holds === 'commands' && this.stepInCommands()) {
      return;
    }
    const opened = OPENING_IN[context.holds].find(({ opener }) => this.copy(opener));
    if (opened) {
      this.open.push(opened);
    } else {
      this.copy(/[^]/y);
    }
  }

  private expand(found: Placeholder, context: Context): void {
    const refused = this.open.find(({ refusedAs }) => refusedAs)?.refusedAs;
    if (refused || !context.around) {
      const remedy = 'Assign it to a variable first, and use that.';
      throw new Unfillable(found, `it stands inside ${refused}. ${remedy}`);
    }
    if (context !== SINGLE_QUOTES) {
      refuseBackslash(this.text, found);
    }
    // A lone "$" before it is text, and must not join the expansion.
    if (context.holds !== 'nothing' && this.parts.at(-1) === '$') {
      this.parts[this.parts.length - 1] = '\\$';
    }
    this.parts.push(context.around.join(`\${${this.variableOf(found)}}`));
    this.position = found.end;
  }

  /** Comments and here-documents. False if neither is here. */
  private stepInCommands(): boolean {
    if (this.copy(COMMENT) || this.copy(/<<<(?!secret:)|<<(?=<secret:)/y)) {
      return true;
    }
    const redirection = this.placeholders.has(this.position + 1) ? null : this.copy(REDIRECTION);
    if (redirection) {
      const [, dash, word] = redirection;
      this.hereDocuments.push({ stripsTabs: dash !== '', word, part: this.parts.length - 1 });
      return true;
    }
    if (!this.copy(/\n/y)) {
      return false;
    }
    this.hereDocuments.splice(0).forEach((document) => this.copyHereDocument(document));
    return true;
  }

  private copyHereDocument({ stripsTabs, word, part }: HereDocument): void {
    const delimiter = word.replace(/["'\\]/g, '');
    const lines = this.text.slice(this.position).split(/(?<=\n)/);
    const end = lines.findIndex(
      (line) => line.replace(stripsTabs ? /^\t+|\n/g : /\n/, '') === delimiter,
    );
    let body = lines.slice(0, end < 0 ? undefined : end).join('');
    const lastLine = lines[end] ?? '';
    this.position += body.length + lastLine.length;
    const [first] = placeholdersIn(body);
    if (first && word !== delimiter) {
      if (!/^\w[\w.-]*$/.test(delimiter)) {
        throw new Unfillable(first, 'its here-document must end with a plain word, such as END.');
      }
      // Nothing expands under a quoted delimiter. So it loses its quotes, and the text is escaped.
      this.parts[part] = `<<${stripsTabs ? '-' : ''}${delimiter}`;
      body = replacePlaceholders(
        body.replace(/[$\\`]/g, '\\$&'),
        (found) => `\${${this.variableOf(found)}}`,
      );
    } else if (first) {
      body = new Rewriter(body, HERE_DOCUMENT, this.variableOf).rewrite();
    }
    this.parts.push(body, lastLine);
  }

  /** Copies what a sticky pattern matches here, if it does. */
  private copy(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text);
    if (match) {
      this.parts.push(match[0]);
      this.position += match[0].length;
    }
    return match;
  }
}
