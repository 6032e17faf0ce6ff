// The floors of src, from the lowest. CONTRIBUTING.md says what each holds.
const FLOORS = ['core', 'upstream', 'model', 'rules', 'synth', 'constructs', 'operations', 'cli'];
const SLOW_SUITES = 'real|lab|lab-extended|vm|package|bench';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('import-cycle', { path: '^src/' }, { circular: true }),
    ...FLOORS.map((floor, level) =>
      forbid(
        `${floor}-imports-a-higher-floor`,
        { path: `^src/${floor}/` },
        { path: `^src/(${[...FLOORS.slice(level + 1), 'index'].join('|')})[/.]` },
      ),
    ),
    forbid(
      'only-cluster-imports-other-constructs',
      { path: '^src/constructs/(?!cluster/)([^/]+)/' },
      { path: '^src/constructs/', pathNot: '^src/constructs/$1/' },
    ),
    forbid(
      'unit-test-imports-a-slow-suite',
      { path: `^test/(?!(${SLOW_SUITES})/)` },
      { path: `^test/(${SLOW_SUITES})/` },
    ),
    forbid('projenrc-imports-a-test', { path: '^projenrc/' }, { path: '^test/' }),
  ],
  // Imports of types count too.
  options: { tsPreCompilationDeps: true, includeOnly: '^(src|test|projenrc)/' },
};
